// The keyboard: a model's own keys, and the page's.
import { Out } from "../engine/wasm.js";
import { applyEdit } from "./document.js";
import { attempt, dialog, simulation } from "./state.js";

export function pressModelKey(key: string): Promise<void> {
  return simulation.run(player => {
    player.act("key", key.charCodeAt(0), new Out(new Uint8Array(1)));
    simulation.changed("change");
  });
}

export function togglePlay(): Promise<void> {
  return simulation.playing ? simulation.pause() : simulation.play();
}

export async function runFromStart(): Promise<void> {
  await applyEdit();
  await simulation.reset();
}

export function onKey(event: KeyboardEvent): void {
  if ((event.ctrlKey || event.metaKey) && event.key === "s") {
    event.preventDefault();
    dialog.value = "save";
    return;
  }
  const within = (selector: string): boolean =>
    event.target instanceof Element && !!event.target.closest(selector);
  if (event.ctrlKey || event.metaKey || event.altKey || !simulation.player?.opened) return;
  if (within("input[type=text], select, .cm-editor, dialog")) return;
  if (/^[a-z\d]$/i.test(event.key)) {
    attempt(`Key ${event.key} failed`, () => pressModelKey(event.key));
  } else if (event.key === ".") {
    attempt("Step failed", () => simulation.step(1));
  } else if (event.key === " " && !within("button, summary, input")) {
    event.preventDefault();
    attempt("Play failed", togglePlay);
  }
}
