// Unpacks a GeoTIFF with geotiff.js. It is large, so this module is fetched only when a TIFF is opened.
import { fromArrayBuffer } from "geotiff";
import type { Raster } from "../../engine/types.js";

export interface MapFile {
  /** NaN where there is no data. */
  raster: Raster;
  /** As in tg_georeference. */
  transform: Float64Array;
  unit: number;
  unitMetres: number;
}

interface Tags {
  ModelPixelScale?: number[];
  ModelTiepoint?: number[];
  ModelTransformation?: number[];
  GDAL_NODATA?: string;
}

// In the order of tg_map_unit.
const [LENGTH, DEGREES, WEB_MERCATOR] = [0, 1, 2];
const METRES_IN_UNIT: Record<number, number> = { 9002: 0.3048, 9003: 1200 / 3937 };
const MOST_CELLS = 1 << 26;

function transformOf(
  { ModelPixelScale, ModelTiepoint, ModelTransformation }: Tags,
  isPoint: boolean,
): number[] {
  const [dx = 0, dy = 0] = ModelPixelScale ?? [];
  const [column = 0, row = 0, , x = 0, y = 0] = ModelTiepoint ?? [];
  const [a = dx, b = 0, , left = x - column * dx, c = 0, d = -dy, , top = y + row * dy] =
    ModelTransformation ?? [];
  const shift = isPoint ? 0.5 : 0;
  return [left - shift * (a + b), a, b, top - shift * (c + d), c, d];
}

export async function readGeoTiff(bytes: ArrayBuffer): Promise<MapFile> {
  const image = await (await fromArrayBuffer(bytes)).getImage();
  const [width, height] = [image.getWidth(), image.getHeight()];
  if (width * height > MOST_CELLS)
    throw new Error(`it is ${width} x ${height}, and the page reads ${MOST_CELLS} cells`);
  if (image.getSamplesPerPixel() !== 1)
    throw new Error("it has several bands, so it is a picture; save it as a PNG");
  const tags = image.getFileDirectory() as Tags;
  const keys = (image.getGeoKeys() ?? {}) as Record<string, number | undefined>;
  const noData = Math.fround(parseFloat(tags.GDAL_NODATA ?? ""));
  const samples = (await image.readRasters({ interleave: true })) as ArrayLike<number>;
  const values = Float32Array.from(samples, value => (Math.fround(value) === noData ? NaN : value));
  const isMercator = [3857, 3785].includes(keys.ProjectedCSTypeGeoKey ?? 0);
  return {
    raster: { width, height, values },
    transform: Float64Array.from(transformOf(tags, keys.GTRasterTypeGeoKey === 2)),
    unit: keys.GTModelTypeGeoKey === 2 ? DEGREES : isMercator ? WEB_MERCATOR : LENGTH,
    unitMetres: METRES_IN_UNIT[keys.ProjLinearUnitsGeoKey ?? 0] ?? 1,
  };
}
