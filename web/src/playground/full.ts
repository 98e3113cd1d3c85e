// The full build of the engine, with the verifier, the probe and the file readers.
import start from "engine:full";
import type { Build } from "../engine/wasm.js";

export const full: Build = {
  start,
  // Not compileStreaming, which needs the host to know the type of a .wasm file.
  async compile() {
    const response = await fetch(new URL(FULL_WASM, import.meta.url));
    if (!response.ok) throw new Error(`the engine could not be fetched: HTTP status ${response.status}`);
    return WebAssembly.compile(await response.arrayBuffer());
  },
};
