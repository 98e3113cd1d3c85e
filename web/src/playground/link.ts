// The page's fragment: a shipped model, a saved one, or a whole project as base64url of deflated JSON.
import { deflateSync, Inflate, strFromU8, strToU8 } from "fflate";
import { fromBase64, toBase64 } from "../engine/base64.js";
import { projectFromJson, projectToJson, type Project } from "./project.js";

const MAX_JSON_BYTES = 2 << 20;

export type Route =
  { kind: "home" } | { kind: "model" | "saved"; name: string } | { kind: "shared"; project: Project };

export function namedFragment(kind: "model" | "saved", name: string): string {
  return `#${new URLSearchParams({ [kind]: name }).toString()}`;
}

export function sharedFragment(project: Project): string {
  const json = projectToJson({ ...project, loads: undefined });
  const packed = toBase64(deflateSync(strToU8(json), { level: 9 }));
  return `#v1=${packed.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

// Fed a little at a time, so that a short link cannot unpack to gigabytes. Null if it is too large.
function inflate(packed: Uint8Array): string | null {
  const bytes = new Uint8Array(MAX_JSON_BYTES);
  let size = 0;
  const stream = new Inflate(chunk => {
    if (size + chunk.length <= bytes.length) bytes.set(chunk, size);
    size += chunk.length;
  });
  const piece = 1024;
  for (let start = 0; start < packed.length && size <= bytes.length; start += piece)
    stream.push(packed.subarray(start, start + piece), start + piece >= packed.length);
  return size <= bytes.length ? strFromU8(bytes.subarray(0, size)) : null;
}

function unpack(text: string): Project {
  let json: string | null;
  try {
    json = inflate(fromBase64(text.replaceAll("-", "+").replaceAll("_", "/")));
  } catch {
    throw new Error("it is cut short or damaged");
  }
  if (json === null) throw new Error("it holds more than 2 MiB");
  return { ...projectFromJson(json), loads: undefined };
}

/** Throws an error whose message completes "This link cannot be opened: ...". */
export function parseFragment(fragment: string): Route {
  const [entry] = new URLSearchParams(fragment.replace(/^#/, ""));
  if (!entry) return { kind: "home" };
  const [key, value] = entry;
  if (key === "model" || key === "saved") return { kind: key, name: value };
  if (key === "v1") return { kind: "shared", project: unpack(value) };
  throw new Error(/^v\d+$/.test(key) ? "it was made by a newer twingrid" : "it is not a twingrid link");
}
