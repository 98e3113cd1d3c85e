// Runs the verifier and the probe off the main thread, so that a long check leaves the page alive.
import { jobRunner } from "./jobs.js";
import type { Request } from "./messages.js";

const canvas = typeof OffscreenCanvas === "function" ? new OffscreenCanvas(1, 1) : null;
const run = jobRunner(canvas, reply => postMessage(reply));
addEventListener("message", (event: MessageEvent<Request>) => run(event.data));
