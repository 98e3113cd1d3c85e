// The engine's player on one canvas. Every call here is synchronous; Simulation adds time and promises.
import { TwingridError } from "./error.js";
import { rasterStruct } from "./raster.js";
import type { Description, LoadOptions, Status } from "./types.js";
import { Float, GL_TABLES, Out, type Argument, type Engine } from "./wasm.js";

// In the order of tg_backend and tg_fit. WebGL2 has no compute shaders, which the engine reports itself.
const BACKENDS = ["auto", "cpu", "fragment", "compute"];
const FITS = ["contain", "cover", "stretch"];

// How long one call on a guarded model may take, in seconds.
const GUARDED_SECONDS = 6;

function choose(what: string, words: string[], word: string | undefined): number {
  const index = word === undefined ? 0 : words.indexOf(word);
  if (index < 0) throw new TwingridError("input", `no ${what} named '${word}'; use ${words.join(", ")}`);
  return index;
}

export function parseSize(size: string | undefined): [number, number] {
  if (size === undefined) return [0, 0];
  const match = /^\s*([1-9]\d{0,8})\s*[x×]\s*([1-9]\d{0,8})\s*$/i.exec(size);
  if (!match) throw new TwingridError("input", `a size looks like 256x128, not '${size}'`);
  return [Number(match[1]), Number(match[2])];
}

export function checkWhole(what: string, value: number, most: number): number {
  if (Number.isInteger(value) && value >= 0 && value <= most) return value;
  throw new TwingridError("input", `${what} must be a whole number from 0 to ${most}, not ${value}`);
}

/** The tg_request of src/web/session.h. */
export function requestStruct(source: string, options: LoadOptions): Argument {
  const text = new TextEncoder().encode(source);
  const params = Object.entries(options.params ?? {});
  const loads = Object.entries(options.loads ?? {});
  return [
    ...[
      text,
      text.length,
      options.name ?? "model.tg",
      options.preset,
      options.view,
      ...parseSize(options.size),
    ],
    checkWhole("a seed", options.seed ?? 0, 2 ** 32 - 1),
    choose("back end", BACKENDS, options.backend),
    choose("fit", FITS, options.fit),
    options.guarded,
    params.length,
    params.flatMap(([name, value]) => [name, new Float(value)]),
    loads.length,
    loads.flatMap(([field, raster]) => [field, rasterStruct(raster)]),
  ];
}

export class Player {
  readonly session: number;
  /** Null where there is no WebGL2, and then `whyNoDevice` says why. */
  readonly gl: WebGL2RenderingContext | null = null;
  readonly whyNoDevice: string = "";
  source = "";
  options: LoadOptions = {};
  /** From a context's loss until the run has been rebuilt. */
  lost = false;
  /** The seconds that one call may take, or 0 for no limit. */
  patience = 0;
  private secondsToOpen = 0;

  constructor(
    readonly engine: Engine,
    readonly canvas: HTMLCanvasElement | OffscreenCanvas | null,
  ) {
    this.session = engine.call("tg_web_create");
    const attributes = {
      alpha: false,
      antialias: false,
      depth: false,
      powerPreference: "high-performance",
    } as const;
    this.gl = (canvas?.getContext("webgl2", attributes) ?? null) as WebGL2RenderingContext | null;
    if (!this.gl) {
      this.whyNoDevice = "WebGL2 is not available here";
      return;
    }
    this.bind(this.gl);
    engine.call("tg_web_attach", this.session);
  }

  get opened(): boolean {
    return this.engine.get("tg_web_player", this.session) !== 0;
  }

  /** A pointer to a part of what is running. It changes whenever a model is opened or edited. */
  part(name: "player" | "sim" | "view" | "model"): number {
    if (!this.opened) throw new TwingridError("input", "no model is loaded yet");
    return this.engine.get(`tg_web_${name}`, this.session);
  }

  /** As Engine.call, but nothing that a lost context gave is ever returned. */
  call(name: string, ...values: Argument[]): number {
    this.checkContext();
    this.engine.get("tg_web_allow", this.session, this.patience);
    try {
      return this.engine.call(name, ...values);
    } catch (error) {
      const timedOut =
        error instanceof TwingridError && error.kind === "limit" && error.message.includes("interrupted");
      throw timedOut
        ? new TwingridError("limit", `it was still working after ${Math.round(this.patience)} seconds`)
        : error;
    } finally {
      this.checkContext();
    }
  }

  /** Calls tg_player_NAME. */
  act(name: string, ...values: Argument[]): void {
    this.call(`tg_player_${name}`, this.part("player"), ...values);
  }

  /** Calls tg_web_NAME, which needs a model to be running. */
  ask(name: string, ...values: Argument[]): number {
    this.part("player");
    return this.call(`tg_web_${name}`, this.session, ...values);
  }

  open(source: string, options: LoadOptions): void {
    if (!this.gl && options.backend === "fragment") throw new TwingridError("device", this.whyNoDevice);
    const [before, began] = [this.patience, performance.now()];
    this.patience = options.guarded && (options.size || !this.isShipped(source)) ? GUARDED_SECONDS : 0;
    try {
      const chosen =
        this.gl || (options.backend ?? "auto") !== "auto" ? options : { ...options, backend: "cpu" as const };
      this.call("tg_web_open", this.session, requestStruct(source, chosen));
    } catch (error) {
      this.patience = before;
      throw error;
    }
    this.secondsToOpen = (performance.now() - began) / 1000;
    this.options = options;
    this.source = source;
  }

  reload(source: string): void {
    const text = new TextEncoder().encode(source);
    if (this.options.guarded) this.patience = GUARDED_SECONDS + 3 * this.secondsToOpen;
    this.ask("reload", text, text.length, ...parseSize(this.options.size));
    this.source = source;
  }

  /** Lifts the limits that `options.guarded` set. */
  unguard(): void {
    this.options.guarded = false;
    this.patience = 0;
    this.engine.get("tg_web_unguard", this.session);
  }

  describe(): Description {
    return JSON.parse(
      this.engine.string(this.engine.get("tg_model_describe", this.part("model"))),
    ) as Description;
  }

  status(): Status {
    this.part("player");
    return { ...this.engine.json<Status>("tg_web_status", this.session), steps: this.steps };
  }

  get steps(): number {
    return this.opened ? this.engine.get("tg_web_steps", this.session) : 0;
  }

  size(field: string | null): { width: number; height: number } {
    const [width, height] = [new Int32Array(1), new Int32Array(1)];
    this.engine.call("tg_sim_size", this.part("sim"), field, new Out(width), new Out(height));
    return { width: width[0] ?? 0, height: height[0] ?? 0 };
  }

  read(field: string): Float32Array<ArrayBuffer> {
    const { width, height } = this.size(field);
    const values = new Float32Array(width * height);
    this.call("tg_sim_read", this.part("sim"), field, new Out(values), values.length);
    return values;
  }

  pixels(width: number, height: number): Uint8ClampedArray<ArrayBuffer> {
    const rgba = new Uint8ClampedArray(
      4 * checkWhole("a width", width, 16384) * checkWhole("a height", height, 16384),
    );
    this.call("tg_view_render", this.part("view"), width, height, 0, new Out(rgba));
    return rgba;
  }

  /** Without WebGL2, a field is painted by the CPU, and a scene fails. */
  draw(): void {
    if (!this.canvas) return;
    const { width, height } = this.canvas;
    if (this.gl) this.act("draw", 0, width, height);
    else if (width * height > 0 && this.canvas instanceof HTMLCanvasElement)
      this.canvas.getContext("2d")?.putImageData(new ImageData(this.pixels(width, height), width), 0, 0);
  }

  /** Rebuilds the run on a restored context, spending about `seconds` on catching up. */
  recover(seconds: number): void {
    if (!this.gl) return;
    // The old objects are gone, so the engine's deleting them must not reach the restored context.
    for (const table of GL_TABLES) this.engine.runtime.GL[table]?.fill(null);
    this.bind(this.gl);
    this.engine.get("tg_web_allow", this.session, 0);
    this.engine.call("tg_web_recover", this.session, seconds);
    this.lost = false;
  }

  // A shipped model's loops are known to end, and on a slow device its shaders take a while to compile.
  private isShipped(source: string): boolean {
    const names = this.engine.list("tg_shipped_model");
    return names.some(name => this.engine.text("tg_web_shipped_source", name) === source);
  }

  // Registering turns the extensions on, which a restored context needs again.
  private bind(gl: WebGL2RenderingContext): void {
    gl.getExtension("WEBGL_debug_renderer_info"); // Emscripten leaves this one off
    const { GL } = this.engine.runtime;
    GL.makeContextCurrent(GL.registerContext(gl, { majorVersion: 2, enableExtensionsByDefault: true }));
  }

  checkContext(): void {
    if (this.lost || this.gl?.isContextLost()) throw new TwingridError("device", "the WebGL context is lost");
  }
}
