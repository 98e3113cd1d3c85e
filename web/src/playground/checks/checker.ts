// The page's end of the worker. WebKitGTK and Safari before 17 give a worker no WebGL2, so there the same jobs run
// on the main thread, a slice at a time.
import { TwingridError } from "../../engine/error.js";
import { compileOnce } from "../../engine/wasm.js";
import { full } from "../full.js";
import { jobRunner } from "./jobs.js";
import type { Probe, Reply, Request, Verdict, Verification } from "./messages.js";

/** One worker, taking one job at a time. After `stop`, a job under way never settles. */
export class Checker {
  private readonly worker = new Worker(new URL(CHECK_WORKER, import.meta.url));
  private send = (request: Request): void => this.worker.postMessage(request);
  private receive: ((reply: Reply) => void) | null = null;
  /** Only once the worker has been given up. */
  private canvas: HTMLCanvasElement | null = null;

  verify(job: Verification, onProgress?: (steps: number) => void): Promise<Verdict> {
    return this.ask(job, onProgress) as Promise<Verdict>;
  }

  probe(): Promise<Probe> {
    return this.ask("probe") as Promise<Probe>;
  }

  stop(): void {
    this.receive = null;
    this.worker.terminate();
    // That ends a job at its next slice. A browser also keeps only so many contexts.
    this.canvas?.getContext("webgl2")?.getExtension("WEBGL_lose_context")?.loseContext();
  }

  private moveToPage(): void {
    this.worker.terminate();
    this.canvas = Object.assign(document.createElement("canvas"), { width: 1, height: 1 });
    const breathe = (): Promise<void> => new Promise(resolve => setTimeout(resolve));
    this.send = jobRunner(this.canvas, reply => this.receive?.(reply), breathe);
  }

  private ask(job: Request["job"], onProgress?: (steps: number) => void): Promise<Verdict | Probe> {
    return new Promise((resolve, reject) => {
      const begin = (): void => void compileOnce(full).then(module => this.send({ module, job }), reject);
      this.worker.onerror = event =>
        reject(new Error(event.message || "the checking script could not be fetched"));
      this.worker.onmessage = ({ data }: MessageEvent<Reply>) => this.receive?.(data);
      this.receive = reply => {
        if ("steps" in reply) return onProgress?.(reply.steps);
        if ("result" in reply) return resolve(reply.result);
        if ("failure" in reply) {
          const { message, line, column, length } = reply.failure;
          return reject(new TwingridError("input", message, line, column, length));
        }
        if (this.canvas)
          return reject(new Error("this browser gives no second WebGL2 context to check with"));
        this.moveToPage();
        begin();
      };
      begin();
    });
  }
}
