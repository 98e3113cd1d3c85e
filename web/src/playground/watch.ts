// Looks at the run now and then, rather than every frame, since most of these wait for the GPU.
import { signal } from "@preact/signals";
import { placeOf, type Place } from "../engine/canvas.js";
import type { Player } from "../engine/player.js";
import type { Named } from "../engine/types.js";
import { canvas, description, simulation, steps } from "./state.js";

export interface Legend {
  low: number;
  high: number;
  colours: string[];
}

export interface Hover {
  x: number;
  y: number;
  values: [field: string, value: string][];
}

export const legend = signal<Legend | null>(null);
export const hover = signal<Hover | null>(null);
/** The model's 1 x 1 fields that have a comment, such as a water budget. */
export const readouts = signal<(Named & { value: number })[]>([]);
/** Steps a second, lately. */
export const rate = signal(0);

const GLANCE_MS = 200;
const READOUT_MS = 500;
const CHECK_MS = 2000;
const SNAPSHOT_MS = 20_000;

/** Runs `task` at most once in `ms`, and always once more after the last frame. */
function afterFrames(ms: number, task: (player: Player) => void): () => void {
  let timer = 0;
  const schedule = (): void => {
    timer ||= window.setTimeout(() => {
      timer = 0;
      simulation.attempt(task);
    }, ms);
  };
  simulation.addEventListener("frame", schedule);
  return schedule;
}

export function watchRun(): void {
  let pointer: Place | null = null;
  const glance = afterFrames(GLANCE_MS, player => {
    steps.value = player.steps;
    legend.value = player.askFor<Legend | null>("legend");
    hover.value = pointer && player.askFor<Hover | null>("hover", ...pointer);
  });
  canvas.addEventListener("pointermove", event => {
    pointer = event.pointerType === "mouse" && event.buttons === 0 ? placeOf(event, canvas) : null;
    glance();
  });
  canvas.addEventListener("pointerleave", () => (pointer = hover.value = null));

  simulation.addEventListener("load", () => (readouts.value = []));
  afterFrames(READOUT_MS, player => {
    const isSingle = ({ name }: Named): boolean => Object.values(player.size(name)).every(side => side === 1);
    const fields = description.value?.fields.filter(field => field.help && isSingle(field)) ?? [];
    readouts.value = fields.map(field => ({ ...field, value: player.read(field.name)[0] ?? NaN }));
  });

  let last = { time: 0, steps: Infinity };
  simulation.addEventListener("change", () => (last.steps = Infinity));
  simulation.addEventListener("load", () => (rate.value = 0));
  afterFrames(CHECK_MS, player => {
    const now = { time: performance.now(), steps: player.steps };
    if (now.steps > last.steps) rate.value = (1000 * (now.steps - last.steps)) / (now.time - last.time);
    last = now;
    if (simulation.playing) player.ask("check_finite");
  });

  // A recent snapshot keeps the replay after a lost context short.
  afterFrames(SNAPSHOT_MS, player => simulation.playing && player.ask("keep", true));
}
