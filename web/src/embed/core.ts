// The small build of the engine. Its code is inside the module, so the module is one file that works from a
// disk, through any bundler and inside an exported page.
import start from "engine:core";
import packed from "engine:core-packed";
import { fromBase64 } from "../engine/base64.js";
import type { Build } from "../engine/wasm.js";

export const core: Build = {
  start,
  async compile() {
    const stream = new Blob([fromBase64(packed)]).stream().pipeThrough(new DecompressionStream("gzip"));
    return WebAssembly.compile(await new Response(stream).arrayBuffer());
  },
};
