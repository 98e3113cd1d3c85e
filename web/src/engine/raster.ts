// A tg_raster, in and out of the engine's memory.
import { TwingridError } from "./error.js";
import type { Raster } from "./types.js";
import { Float, type Argument, type Engine } from "./wasm.js";

export function rasterStruct({ width, height, values, missing, cellWidth, cellHeight }: Raster): Argument {
  const cells = width * height;
  const whole = Number.isInteger(width) && Number.isInteger(height);
  if (!whole || values.length !== cells || (missing && missing.length !== cells))
    throw new TwingridError("input", `a ${width} x ${height} raster cannot hold ${values.length} values`);
  const floats = values instanceof Float32Array ? values : Float32Array.from(values);
  const mask = missing && Uint8Array.from(missing);
  return [width, height, floats, mask, new Float(cellWidth ?? 0), new Float(cellHeight ?? 0), 0, 0];
}

export function rasterAt(engine: Engine, pointer: number): Raster<Float32Array<ArrayBuffer>> {
  const struct = engine.copy(pointer, 32);
  const [width = 0, height = 0, values = 0, missing] = new Int32Array(struct);
  const [cellWidth, cellHeight] = new Float32Array(struct, 16, 2);
  return {
    width,
    height,
    values: new Float32Array(engine.copy(values, 4 * width * height)),
    missing: missing ? new Uint8Array(engine.copy(missing, width * height)) : undefined,
    cellWidth,
    cellHeight,
  };
}
