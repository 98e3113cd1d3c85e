// For tools/peers: times Gray-Scott in headless Chromium, on the fragment back end and as a plain pass.
// usage: tsx web/scripts/speed.ts SITE SIDE STEPS. It prints JSON.
import { readFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { launchChromium } from "./chromium.js";
import { ROOT } from "./paths.js";
import { serve } from "./serve.js";

interface Sim {
  step(steps: number): Promise<unknown>;
  read(field: string): Promise<Float32Array>;
}

interface Task {
  module: string;
  shader: string;
  side: number;
  steps: number;
}

// This runs in the page. The two take turns, and each run ends by reading the grid back.
async function race({ module, shader, side, steps }: Task): Promise<object> {
  const { load } = (await import(module)) as { load: (model: string, options: object) => Promise<Sim> };
  const sim = await load("gray-scott", { size: `${side}x${side}`, preset: "chaos", backend: "fragment" });
  const texels = new Float32Array(4 * side * side);
  (await sim.read("a")).forEach((value, i) => (texels[4 * i] = value));
  (await sim.read("b")).forEach((value, i) => (texels[4 * i + 1] = value));

  const gl = document.createElement("canvas").getContext("webgl2");
  if (!gl?.getExtension("EXT_color_buffer_float")) throw new Error("there are no float targets");
  const program = gl.createProgram();
  const cover = `#version 300 es
    void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }`;
  for (const [kind, source] of [[gl.VERTEX_SHADER, cover] as const, [gl.FRAGMENT_SHADER, shader] as const]) {
    const compiled = gl.createShader(kind) as WebGLShader;
    gl.shaderSource(compiled, source);
    gl.compileShader(compiled);
    gl.attachShader(program, compiled);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.viewport(0, 0, side, side);
  const copies = [0, 1].map(() => {
    const [texture, framebuffer] = [gl.createTexture(), gl.createFramebuffer()];
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, side, side, 0, gl.RGBA, gl.FLOAT, texels);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    return { texture, framebuffer };
  });

  const seconds = { twingrid: [] as number[], plain: [] as number[] };
  let difference = 0;
  for (let run = 0; run <= 5; run++) {
    const started = performance.now();
    await sim.step(steps);
    const b = await sim.read("b");
    const between = performance.now();
    for (let i = 0; i < steps; i++) {
      gl.bindTexture(gl.TEXTURE_2D, copies[0]?.texture ?? null);
      gl.bindFramebuffer(gl.FRAMEBUFFER, copies.reverse()[0]?.framebuffer ?? null);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    }
    gl.readPixels(0, 0, side, side, gl.RGBA, gl.FLOAT, texels);
    if (run === 0) {
      b.forEach(
        (value, i) => (difference = Math.max(difference, Math.abs(value - Number(texels[4 * i + 1])))),
      );
    } else {
      seconds.twingrid.push((between - started) / 1000);
      seconds.plain.push((performance.now() - between) / 1000);
    }
  }
  return { ...seconds, difference };
}

const [site = "", side, steps] = process.argv.slice(2);
const server = await serve({ "/": site }, 0);
const browser = await launchChromium();
try {
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const page = await browser.newPage();
  await page.goto(`${origin}/licences.txt`);
  const shader = readFileSync(join(ROOT, "tools", "speed", "plain_pass.frag"), "utf8");
  const task = { module: `${origin}/twingrid.js`, shader, side: Number(side), steps: Number(steps) };
  const device = `Chromium ${browser.version()}, SwiftShader`;
  console.log(JSON.stringify({ device, ...(await page.evaluate(race, task)) }));
} finally {
  await browser.close();
  server.close();
}
