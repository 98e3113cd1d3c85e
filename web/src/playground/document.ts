// Opening, editing and saving the document, and keeping it and the simulation in step.
import { batch } from "@preact/signals";
import gallery from "engine:gallery";
import { messageOf, STOPPED, TwingridError } from "../engine/error.js";
import { GUARDED_SECONDS, type Player } from "../engine/player.js";
import { rasterAt } from "../engine/raster.js";
import type { LoadOptions } from "../engine/types.js";
import { namedFragment, parseFragment, sharedFragment } from "./link.js";
import type { Project } from "./project.js";
import * as state from "./state.js";
import { listProjects, openProject, readDraft, saveProject, writeDraft } from "./storage.js";

const { isHeavy, offerToRunAnyway, simulation } = state;
const EDIT_DELAY_MS = 250;

/** The open project, until it has managed to start: an edit must then start it, not patch what runs. */
let waiting: Project | null = null;
/** The options of the page's own latest load, which tell it from a script's call on window.twingrid. */
let ours: LoadOptions | null = null;
let navigation = 0;
let editTimer = 0;
let applying = Promise.resolve();

/** The simulation's settings, with the text that it is running. */
export function runningProject(player: Player): Project {
  const { params, seed, view, loaded } = player.status();
  const model = player.describe();
  const moved = model.parameters.filter(
    each => each.value !== params[each.name] || (each.use !== "plain" && loaded.length > 0),
  );
  const raster = (i: number): number => player.engine.get("tg_web_loaded", player.session, i);
  return {
    name: state.name.value,
    source: player.source,
    size: player.options.size,
    seed,
    params: Object.fromEntries(moved.map(each => [each.name, params[each.name] ?? 0])),
    view: view === model.views[0]?.name ? undefined : view,
    place: state.place.value,
    loads: loaded.length
      ? Object.fromEntries(loaded.map((field, i) => [field, rasterAt(player.engine, raster(i))]))
      : undefined,
  };
}

/** The same with the editor's text, which may not compile. */
export async function currentProject(): Promise<Project> {
  await applyEdit();
  return { ...(waiting ?? (await simulation.run(runningProject))), source: state.source.value };
}

export function isRunningEditorText(): boolean {
  return !waiting && simulation.player?.source === state.source.value;
}

export function loadOptions({ name, size, seed, params, view, loads }: Project): LoadOptions {
  return { name: `${name}.tg`, size, seed, params, view, loads };
}

function refuse(project: Project, error: unknown): void {
  waiting = project;
  state.stalled.value = true;
  const text = messageOf(error);
  if (isHeavy(error)) {
    state.notice.value = {
      title: "This model was not started",
      text: `It could make the tab stop responding: ${text}.`,
      action: { label: "Run it anyway", run: () => start({ ...project, source: state.source.value }, false) },
    };
  } else if (text === STOPPED) {
    const action = { label: "Start it again", run: () => start({ ...project, source: state.source.value }) };
    state.notice.value = { title: "This model was not started", text: "You stopped its setup.", action };
  } else if (error instanceof TwingridError && error.line > 0) {
    state.problem.value = error;
    state.notice.value = {
      title: "This model has an error",
      text: "Mend it in the editor, and it will start.",
    };
  } else {
    const plain = { name: project.name, source: project.source, seed: 0, params: {} };
    const action = { label: "Try it with its own settings", run: () => start(plain) };
    state.notice.value = { tone: "bad", title: "This model could not start", text, action };
  }
  if (simulation.player?.opened) void simulation.pause();
}

/** Starts a project at step 0, and throws if it cannot, leaving what ran before. */
function restart(describe: (player: Player) => Project, guarded: boolean): Promise<void> {
  const mine = navigation;
  return state.runSlow(async player => {
    if (mine !== navigation) return;
    if (waiting) state.notice.value = null; // it would hide the progress
    const project = describe(player);
    const options = { ...loadOptions(project), guarded };
    await simulation.start(player, () => player.open(project.source, options), GUARDED_SECONDS);
    ours = options;
    state.place.value = project.place;
    waiting = null;
    state.stalled.value = false;
    state.notice.value = null;
    simulation.changed("load");
  });
}

async function start(project: Project, guarded = true): Promise<void> {
  const mine = navigation;
  try {
    await restart(() => project, guarded);
  } catch (error) {
    return mine === navigation ? refuse(project, error) : undefined;
  }
  state.problem.value = null;
  const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  await simulation.run(() => mine === navigation && simulation.setPlaying(!calm));
}

/** Starts the running model again with some of its settings changed. */
export function restartWith(changes: Partial<Project>): Promise<void> {
  return restart(
    player => ({ ...runningProject(player), ...changes }),
    simulation.player?.options.guarded ?? true,
  );
}

function showDocument(fragment: string, name: string, source: string): void {
  clearTimeout(editTimer);
  batch(() => {
    state.fragment.value = fragment;
    state.name.value = name;
    state.source.value = state.original.value = source;
    state.problem.value = state.notice.value = state.toast.value = null;
    state.documents.value++;
  });
}

async function resolve(fragment: string): Promise<{ project: Project; fragment: string }> {
  const route = parseFragment(fragment);
  await simulation.run(() => undefined); // the editor takes its words from the engine
  if (route.kind === "shared") return { project: route.project, fragment };
  if (route.kind === "saved") return { project: await openProject(route.name), fragment };
  return simulation.run(({ engine }) => {
    const name = "name" in route ? route.name : (gallery[0]?.name ?? "");
    const source = engine.text("tg_web_shipped_source", name);
    return { project: { name, source, seed: 0, params: {} }, fragment: namedFragment("model", name) };
  });
}

/** Opens what the address bar names. */
export async function navigate(): Promise<void> {
  const mine = ++navigation;
  simulation.abandonSetup();
  let opened;
  try {
    opened = await resolve(location.hash);
  } catch (error) {
    const action = { label: "Open the gallery", run: () => (state.dialog.value = "gallery") };
    if (!simulation.player?.opened) waiting ??= { name: "untitled", source: "", seed: 0, params: {} };
    state.notice.value = { tone: "bad", title: "This link cannot be opened", text: messageOf(error), action };
    return;
  }
  if (mine !== navigation) return;
  const { project, fragment } = opened;
  showDocument(fragment, project.name, project.source);
  state.place.value = project.place;
  waiting = project;
  await start(project);
  if (mine !== navigation) return;

  const draft = readDraft(fragment);
  if (draft !== null && draft !== project.source) {
    state.source.value = draft;
    await applyEdit();
    if (!waiting && !state.problem.value) await simulation.reset();
    state.toast.value = {
      text: "Your unsaved edits are back.",
      action: { label: "Discard them", run: revert },
    };
  } else if (project.place && !project.loads) {
    const action = { label: "Load its tiles…", run: () => (state.tab.value = "data") };
    state.toast.value = { text: "This model was shared with the terrain of a place.", action };
  }
}

/** Opens a project that has no address of its own, such as a file, under the address that shares it. */
export function openText(name: string, source: string): void {
  const fragment = sharedFragment({ name, source, seed: 0, params: {} });
  if (fragment === location.hash) void navigate();
  else location.hash = fragment;
}

export function edit(text: string): void {
  if (text === state.source.value) return;
  state.source.value = text;
  state.revision.value++;
  if (!writeDraft(state.fragment.value, state.edited.value ? text : null))
    state.toast.value = {
      tone: "bad",
      text: "This browser is not keeping your edits. Download the model to keep it.",
    };
  clearTimeout(editTimer);
  editTimer = window.setTimeout(() => void applyEdit(), EDIT_DELAY_MS);
}

export function revert(): void {
  edit(state.original.value);
}

/** Brings the editor's text into the simulation now. A broken edit leaves the last good model running. */
export function applyEdit(): Promise<void> {
  clearTimeout(editTimer);
  // One at a time, so that the texts typed during a slow reload cost one more, and not one each.
  return (applying = applying.then(applyLatest, applyLatest));
}

async function applyLatest(): Promise<void> {
  const source = state.source.value;
  if (waiting) return waiting.source === source ? undefined : start({ ...waiting, source });
  try {
    if (source !== simulation.player?.source) await simulation.edit(source);
    state.problem.value = null;
  } catch (error) {
    state.problem.value =
      error instanceof TwingridError ? error : new TwingridError("input", messageOf(error));
    if (isHeavy(error)) offerToRunAnyway(error, applyEdit);
  }
}

export async function refreshSaved(): Promise<void> {
  state.savedNames.value = await listProjects();
}

export async function save(name: string): Promise<void> {
  const project = { ...(await currentProject()), name };
  await saveProject(project);
  const fragment = namedFragment("saved", name);
  writeDraft(state.fragment.value, null);
  writeDraft(fragment, null);
  history.replaceState(null, "", fragment);
  batch(() => {
    state.fragment.value = fragment;
    state.name.value = name;
    state.original.value = project.source;
    state.toast.value = { text: `Saved “${name}” in this browser.` };
  });
  await refreshSaved();
}

// A script loaded a model through window.twingrid, which overtakes whatever the page was opening.
function adopt(player: Player): void {
  navigation++;
  waiting = null;
  state.stalled.value = false;
  ours = player.options;
  const name = (player.options.name ?? "model").replace(/\.tg$/, "");
  showDocument("#script", name, player.source);
  state.place.value = undefined;
}

function refresh(): void {
  const { player } = simulation;
  if (!player?.opened) return;
  const [before, now] = [state.status.value, player.status()];
  batch(() => {
    const settings = (each: typeof before): string => JSON.stringify([each?.params, each?.seed]);
    if (settings(before) !== settings(now)) state.revision.value++;
    state.status.value = now;
    state.steps.value = now.steps;
    state.playing.value = simulation.playing;
  });
}

export function watchSimulation(): void {
  simulation.addEventListener("load", () => {
    const { player } = simulation;
    if (!player) return;
    batch(() => {
      if (player.options !== ours) adopt(player);
      state.description.value = player.describe();
      state.revision.value++;
      refresh();
    });
  });
  simulation.addEventListener("change", refresh);
  simulation.addEventListener("setup", () => {
    state.setupPasses.value = simulation.setupPasses;
    if (waiting) state.stalled.value = true; // the last model's title and controls would mislead
  });
  simulation.addEventListener("error", event => {
    const error = (event as CustomEvent<unknown>).detail;
    refresh();
    if (isHeavy(error)) offerToRunAnyway(error, () => simulation.play());
    else {
      const action = { label: "Restart", run: () => simulation.reset().then(() => simulation.play()) };
      state.toast.value = {
        tone: "bad",
        text: `Stopped at step ${state.steps.value}: ${messageOf(error)}.`,
        action,
      };
    }
  });
  simulation.addEventListener("contextlost", () => {
    state.revision.value++;
    state.notice.value = {
      title: "The graphics context was lost",
      text: "The browser has taken the GPU away. The simulation resumes as soon as it comes back.",
    };
  });
  simulation.addEventListener("contextrestored", () => {
    state.notice.value = null;
    if (waiting) return void start(waiting);
    refresh();
    state.toast.value = { text: `The graphics context is back. Resumed at step ${state.steps.value}.` };
  });
}
