// What the page and its worker say to each other.
import type { LoadOptions } from "../../engine/types.js";

export interface Verification {
  source: string;
  options: LoadOptions;
  steps: number;
  tolerance: number;
  lockStep: boolean;
  shader?: { pass: string; source: string; yUp: boolean };
}

/** The `first_mismatch` of the command line's JSON. A number that is not finite is a string. */
export interface Mismatch {
  kind: "mismatch" | "nonfinite" | "invariant";
  step: number;
  pass?: string | null;
  field?: string;
  invariant?: string;
  x?: number;
  y?: number;
  cpu?: number | string;
  gpu?: number | string;
  cpu_bits?: string;
  gpu_bits?: string;
  ulps?: number;
  cells_differing?: number;
  cells?: number;
  hints?: { kind: string; text: string }[];
}

export interface Verdict {
  /** Null if something that was to be checked never ran, which `unchecked` then says. */
  verdict: "pass" | "fail" | null;
  unchecked?: string;
  coverage: { fields: number; passes: { name: string; runs: number; shader: boolean }[] };
  device: string;
  steps: number;
  largest_difference: number;
  first_mismatch?: Mismatch;
  /** After a pass. */
  hash?: string;
  /** After a failure: the command line's report, and where the cells differ. */
  report?: string;
  map?: ImageData;
}

export interface Probe {
  twingrid: string;
  device: string;
  version: string;
  exact: boolean;
  textureSize: number;
  drawBuffers: number;
  stages: { name: string; result: "pass" | "fallback" | "fail" | "skipped"; detail: string }[];
}

export interface Request {
  /** The compiled engine, so that the worker need not fetch it. */
  module: WebAssembly.Module;
  job: Verification | "probe";
}

export type Reply =
  | { steps: number }
  | { noContext: true }
  | { result: Verdict | Probe }
  | { failure: { message: string; line: number; column: number; length: number } };
