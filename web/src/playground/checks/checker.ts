// The page's end of the worker.
import { TwingridError } from "../../engine/error.js";
import { compileOnce } from "../../engine/wasm.js";
import { full } from "../full.js";
import type { Probe, Reply, Request, Verdict, Verification } from "./messages.js";

/** One worker, taking one job at a time. After `stop`, a job under way never settles. */
export class Checker {
  private readonly worker = new Worker(new URL(CHECK_WORKER, import.meta.url));

  verify(job: Verification, onProgress?: (steps: number) => void): Promise<Verdict> {
    return this.ask(job, onProgress) as Promise<Verdict>;
  }

  probe(): Promise<Probe> {
    return this.ask("probe") as Promise<Probe>;
  }

  stop(): void {
    this.worker.onmessage = null;
    this.worker.terminate();
  }

  private ask(job: Request["job"], onProgress?: (steps: number) => void): Promise<Verdict | Probe> {
    return new Promise((resolve, reject) => {
      this.worker.onerror = event =>
        reject(new Error(event.message || "the checking script could not be fetched"));
      this.worker.onmessage = ({ data }: MessageEvent<Reply>) => {
        if ("steps" in data) return onProgress?.(data.steps);
        if ("result" in data) return resolve(data.result);
        const { message, line, column, length } = data.failure;
        reject(new TwingridError("input", message, line, column, length));
      };
      compileOnce(full).then(module => this.worker.postMessage({ module, job } satisfies Request), reject);
    });
  }
}
