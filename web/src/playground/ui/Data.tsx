// The grid, the seed, and data for the fields: a file, or the terrain of a place.
import { Dices, FolderOpen, Mountain } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Player } from "../../engine/player.js";
import { restartWith } from "../document.js";
import { chooseFile, encoding, target, targetField } from "../files/open.js";
import { loadTiles, type Progress } from "../files/tiles.js";
import { parseNumber } from "../numbers.js";
import type { Place } from "../project.js";
import { description, place, simulation, stalled, status } from "../state.js";
import { Button, Field, Select } from "./parts.js";

const ENCODINGS = ["auto", "terrarium", "terrain-rgb", "grey"];
const PLACES: Record<string, Place> = {
  "Grand Canyon": { latitude: 36.14, longitude: -112.1, zoom: 11 },
  Matterhorn: { latitude: 45.98, longitude: 7.7, zoom: 12 },
  "Mount Fuji": { latitude: 35.36, longitude: 138.73, zoom: 11 },
  Yosemite: { latitude: 37.73, longitude: -119.58, zoom: 12 },
};

const written = (where: Place | undefined): string[] =>
  [where?.latitude, where?.longitude, where?.zoom].map(String);

function Tiles({ player }: { player: Player }): JSX.Element {
  const constant = (name: string): string => player.engine.string(player.engine.get(name));
  const [publicTiles, credit] = [constant("tg_web_public_tiles"), constant("tg_web_public_tiles_credit")];
  const [parts, setParts] = useState(written(place.value ?? PLACES["Grand Canyon"]));
  const [template, setTemplate] = useState(publicTiles);
  const [progress, setProgress] = useState<Progress | null>(null);
  const load = async (): Promise<void> => {
    const [latitude = 0, longitude = 0, zoom = 0] = parts.map(text =>
      parseNumber("each part of a place", text),
    );
    await loadTiles({ latitude, longitude, zoom }, template, setProgress).finally(() => setProgress(null));
  };
  return (
    <>
      <h2>The terrain of a place</h2>
      <div class="chips">
        {Object.entries(PLACES).map(([name, where]) => (
          <Button
            key={name}
            label={name}
            class="chip"
            pressed={parts.join() === written(where).join()}
            onClick={() => setParts(written(where))}
          />
        ))}
      </div>
      <div class="row">
        {["Latitude", "Longitude", "Zoom"].map((label, i) => (
          <Field
            key={label}
            label={label}
            value={parts[i] ?? ""}
            onInput={text => setParts(parts.map((old, k) => (k === i ? text : old)))}
          />
        ))}
      </div>
      <Field label="Tile address" value={template} onInput={setTemplate} />
      <div class="row">
        <Button label="Load tiles" icon={Mountain} disabled={progress !== null} onClick={load} />
        {progress && <progress aria-label="Tiles fetched" value={progress.done} max={progress.count} />}
      </div>
      {template === publicTiles && <p class="fine">{credit}</p>}
    </>
  );
}

export function DataTab(): JSX.Element {
  const [model, now, { player }] = [description.value, status.value, simulation];
  if (!model || !now || !player || stalled.value) return <p class="form lead">No model is running.</p>;
  const field = targetField(player);
  const isTerrain = model.fields.some(each => each.name === field && each.use === "elevation");
  const unload = (): Promise<void> => {
    const plain = model.parameters.filter(each => each.use === "plain");
    const params = Object.fromEntries(plain.map(each => [each.name, now.params[each.name] ?? each.value]));
    return restartWith({ params, loads: undefined, size: undefined, place: undefined });
  };
  const resize = (size: string): Promise<void> => {
    const grids = model.fields.filter(each => now.loaded.includes(each.name)).map(each => each.grid);
    if (grids.includes(model.grids[0]?.name ?? ""))
      throw new Error("the loaded data sets it; unload that first");
    return restartWith({ size: size.trim() || undefined });
  };
  return (
    <div class="form">
      <h2>Grid</h2>
      <div class="row">
        <Field label="Size" value={`${now.width}x${now.height}`} onChange={resize} />
        <Field label="Seed" value={now.seed} onChange={text => simulation.reset(parseNumber("it", text))} />
        <Button
          label="New seed"
          icon={Dices}
          onClick={() => simulation.reset(Math.floor(Math.random() * 1e6))}
        />
      </div>

      <h2>Load a file into a field</h2>
      <p class="lead">
        Drop a picture, a GeoTIFF, an ESRI ASCII grid, an npy or a CSV file anywhere on the page. The grid
        takes its size, and the file stays on this device.
      </p>
      <div class="row">
        <Select
          label="Field"
          value={field}
          options={model.fields.map(each => each.name)}
          onChange={name => (target.value = name)}
        />
        {isTerrain && (
          <Select
            label="Encoding"
            value={encoding.value}
            options={ENCODINGS}
            onChange={name => (encoding.value = name)}
          />
        )}
        <Button label="Choose a file" icon={FolderOpen} onClick={chooseFile} />
      </div>
      {now.loaded.length > 0 && (
        <div class="row">
          <p>Loaded: {now.loaded.join(", ")}.</p>
          <Button label="Unload" onClick={unload} />
        </div>
      )}
      {isTerrain && <Tiles player={player} />}
    </div>
  );
}
