// A model with its settings: what a share link and a saved file hold. Both come from outside, so each is
// rebuilt member by member, and anything else in it is dropped.
import { fromBase64, toBase64 } from "../engine/base64.js";
import type { Raster } from "../engine/types.js";

export interface Place {
  latitude: number;
  longitude: number;
  zoom: number;
}

export interface Project {
  name: string;
  source: string;
  /** "WxH", where it is not the model's own. */
  size?: string;
  seed: number;
  /** The parameters that differ from the model's own values. */
  params: Record<string, number>;
  view?: string;
  /** Where its terrain came from. Tiles are fetched only when the user asks. */
  place?: Place;
  /** Data that stands in for fields' initial values. A link leaves it out. */
  loads?: Record<string, Raster>;
}

const VERSION = 1;
export const MAX_NAME_LENGTH = 60;

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function damaged(member: string): never {
  throw new Error(`its "${member}" is missing or damaged`);
}

function text(value: unknown, member: string): string {
  return typeof value === "string" ? value : damaged(member);
}

function number(value: unknown, member: string): number {
  return typeof value === "number" && Number.isFinite(Math.fround(value)) ? value : damaged(member);
}

function readPlace(value: unknown): Place {
  if (!isRecord(value)) damaged("place");
  return {
    latitude: number(value.latitude, "place"),
    longitude: number(value.longitude, "place"),
    zoom: number(value.zoom, "place"),
  };
}

function readLoad(value: unknown): Raster {
  if (!isRecord(value)) damaged("loads");
  return {
    width: number(value.width, "loads"),
    height: number(value.height, "loads"),
    values: new Float32Array(fromBase64(text(value.values, "loads")).buffer),
    missing: value.missing === undefined ? undefined : fromBase64(text(value.missing, "loads")),
    cellWidth: number(value.cellWidth ?? 0, "loads"),
    cellHeight: number(value.cellHeight ?? 0, "loads"),
  };
}

function readEach<T>(value: unknown, member: string, read: (each: unknown) => T): Record<string, T> {
  if (!isRecord(value)) damaged(member);
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, read(each)]));
}

/** Arrays of values are written as base64 of their little-endian bytes. */
export function projectToJson(project: Project): string {
  return JSON.stringify({ twingrid: VERSION, ...project }, (_, value: unknown) =>
    ArrayBuffer.isView(value)
      ? toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength))
      : value,
  );
}

/** Throws an error whose message completes "This cannot be opened: ...". */
export function projectFromJson(json: string): Project {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw new Error("it is cut short or damaged");
  }
  if (!isRecord(value) || typeof value.twingrid !== "number") throw new Error("it is not a twingrid project");
  if (value.twingrid !== VERSION)
    throw new Error(`it has version ${value.twingrid}, and this page reads ${VERSION}`);

  const seed = number(value.seed, "seed");
  const project: Project = {
    name: text(value.name, "name").slice(0, MAX_NAME_LENGTH),
    source: text(value.source, "source"),
    seed: seed >>> 0 === seed ? seed : damaged("seed"),
    params: readEach(value.params, "params", each => number(each, "params")),
  };
  if (value.size !== undefined) project.size = text(value.size, "size");
  if (value.view !== undefined) project.view = text(value.view, "view");
  if (value.place !== undefined) project.place = readPlace(value.place);
  if (value.loads !== undefined) project.loads = readEach(value.loads, "loads", readLoad);
  return project;
}
