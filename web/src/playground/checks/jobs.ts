// Runs the verifier and the probe on a WebGL2 context of its own. The CPU reference and the
// read-back are then side by side, as they are natively, and a pasted shader never touches the page's context.
import start from "engine:full";
import { messageOf, TwingridError } from "../../engine/error.js";
import { Player, requestStruct } from "../../engine/player.js";
import { Engine, Out, struct } from "../../engine/wasm.js";
import type { Probe, Reply, Request, Verdict, Verification } from "./messages.js";

const PROGRESS_MS = 200;

/** Tells of the steps done so far, and lets other work in. */
type Progress = (steps: number) => Promise<void> | undefined;

function differenceMap(engine: Engine, verifier: number): ImageData | undefined {
  const [across, down] = [new Int32Array(1), new Int32Array(1)];
  const pixels = engine.get("tg_verifier_map", verifier, new Out(across), new Out(down));
  const [width = 0, height = 0] = [across[0], down[0]];
  return pixels
    ? new ImageData(new Uint8ClampedArray(engine.copy(pixels, 4 * width * height)), width)
    : undefined;
}

/** Gives the report of what was found, if anything was. */
async function runSteps(
  player: Player,
  check: number,
  steps: number,
  progress: Progress,
): Promise<string | undefined> {
  try {
    for (let done = 0, slice = 0; ;) {
      const began = performance.now();
      player.call("tg_web_check_step", check, slice);
      done += slice;
      if (done === steps) return undefined;
      const growth = Math.min(4, PROGRESS_MS / (performance.now() - began + 1));
      slice = Math.min(steps - done, Math.ceil(Math.max(slice, 1) * growth));
      await progress(done);
    }
  } catch (error) {
    if (error instanceof TwingridError && error.kind === "state") return error.message;
    throw error;
  }
}

async function verify(
  player: Player,
  { source, options, steps, tolerance, lockStep, shader }: Verification,
  progress: Progress,
): Promise<Verdict> {
  const { engine, session } = player;
  const own =
    shader &&
    struct("tg_shader", { pass: shader.pass, source: shader.source, name: "shader", y_up: shader.yUp });
  const check = player.call(
    "tg_web_check_begin",
    session,
    requestStruct(source, options),
    own,
    tolerance,
    lockStep,
  );
  try {
    const report = await runSteps(player, check, steps, progress);
    const verifier = engine.get("tg_web_check_verifier", check);
    const verdict = JSON.parse(engine.string(engine.get("tg_verifier_json", verifier))) as Verdict;
    if (report) return { ...verdict, report, map: differenceMap(engine, verifier) };
    return { ...verdict, hash: engine.string(player.call("tg_web_check_hash", session, check)) };
  } finally {
    engine.get("tg_web_check_end", check);
  }
}

/** Gives a function that takes one job at a time, and answers through `reply`. It awaits `breathe` between slices. */
export function jobRunner(
  canvas: HTMLCanvasElement | OffscreenCanvas | null,
  reply: (message: Reply) => void,
  breathe?: () => Promise<void>,
): (request: Request) => void {
  let player: Player | undefined;
  const progress: Progress = steps => {
    reply({ steps });
    return breathe?.();
  };

  async function answer({ module, job }: Request): Promise<Reply> {
    player ??= new Player(await Engine.start({ start, compile: () => Promise.resolve(module) }), canvas);
    if (!player.gl) return { noContext: true };
    if (job !== "probe") return { result: await verify(player, job, progress) };
    return { result: JSON.parse(player.engine.string(player.call("tg_web_probe", player.session))) as Probe };
  }

  return request =>
    void answer(request).then(reply, (error: unknown) => {
      const { line, column, length } =
        error instanceof TwingridError ? error : { line: 0, column: 0, length: 0 };
      reply({ failure: { message: messageOf(error), line, column, length } });
    });
}
