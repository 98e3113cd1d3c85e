// Files that the user opens or drops: a model replaces the document, and anything else loads into a field.
import { signal } from "@preact/signals";
import type { Player } from "../../engine/player.js";
import { rasterStruct } from "../../engine/raster.js";
import { openText } from "../document.js";
import { MAX_NAME_LENGTH } from "../project.js";
import { attempt, place, runSlow, simulation, toast } from "../state.js";

const MOST_MODEL_BYTES = 1 << 20;

/** The field that data goes into, or "" for the likeliest. */
export const target = signal("");
/** How a picture's colours stand for heights, or "auto". */
export const encoding = signal("auto");

export function targetField(player: Player): string {
  const known = player.describe().fields.some(field => field.name === target.value);
  return known ? target.value : player.engine.string(player.engine.get("tg_web_load_target", player.session));
}

/** Runs `load`, which restarts the model with data in a field, and tells the user. */
export function loadData(what: string, load: (player: Player, field: string) => void): Promise<void> {
  return runSlow(async player => {
    const field = targetField(player);
    // The user chose this data, however long its setup takes.
    await simulation.start(player, () => load(player, field), Infinity);
    const { width, height } = player.size(null);
    player.options.size = `${width}x${height}`;
    place.value = undefined;
    simulation.changed("load");
    toast.value = { text: `Loaded ${what} into ${field}.` };
  });
}

async function openFile(file: File): Promise<void> {
  if (/\.tg(\.txt)?$/i.test(file.name)) {
    if (file.size > MOST_MODEL_BYTES) throw new Error("a model may have at most 1 MiB");
    return openText(file.name.replace(/\.tg(\.txt)?$/i, "").slice(0, MAX_NAME_LENGTH), await file.text());
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (!/^(II[*+]\0|MM\0[*+])/.test(String.fromCharCode(...bytes.subarray(0, 4)))) {
    const chosen = encoding.value === "auto" ? null : encoding.value;
    return loadData(file.name, (player, field) =>
      player.ask("load_file", field, bytes, bytes.length, file.name, chosen),
    );
  }
  const { readGeoTiff } = await import("./geotiff.js");
  const { raster, transform, unit, unitMetres } = await readGeoTiff(bytes.buffer);
  return loadData(file.name, (player, field) =>
    player.ask("load_map", field, rasterStruct(raster), transform, unit, unitMetres),
  );
}

export function openFiles(files: FileList | null | undefined): void {
  const [file, another] = files ?? [];
  if (another) toast.value = { tone: "bad", text: "Open one file at a time." };
  else if (file) attempt(`Could not open ${file.name}`, () => openFile(file));
}

export function chooseFile(): void {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.addEventListener("change", () => openFiles(input.files));
  input.click();
}
