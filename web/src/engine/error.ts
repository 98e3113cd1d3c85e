/**
 * "state": a mismatch, a broken invariant or a NaN. "input": a bad argument, model or file. "device": WebGL2
 * cannot do it, or its context is lost. "limit": a guarded model asks for too much.
 */
export type ErrorKind = "state" | "input" | "device" | "memory" | "limit";

/** What every promise of the module rejects with. The message is ready to show, and may span lines. */
export class TwingridError extends Error {
  override readonly name = "TwingridError";

  /** `line` and `column` count from 1 in the model's or shader's source, and are 0 where there is no place. */
  constructor(
    readonly kind: ErrorKind,
    message: string,
    readonly line = 0,
    readonly column = 0,
    readonly length = 0,
  ) {
    super(message);
  }
}

/** @internal The message of a call whose setup was abandoned. */
export const STOPPED = "its setup was stopped";

/** @internal */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
