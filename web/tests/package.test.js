import { buildSync } from "esbuild";
import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { PACKAGE, SITE, WEB } from "../scripts/paths.ts";
import { native, origin, run, scratch, scratchFile, visit } from "./harness.js";

const PROGRAM = `import { load, type Simulation } from "twingrid";
const sim: Simulation = await load("gray-scott", { size: "32x24", seed: 1 });
await sim.step(10);
console.log((await sim.status()).backend, await sim.hash());
// @ts-expect-error A size is text.
void (() => load("life", { size: 5 }));
void ((): Promise<Simulation> => document.createElement("twingrid-sim").ready);
`;

test("the embed is under 250 kB gzipped", () => {
  const size = gzipSync(readFileSync(join(SITE, "twingrid.js"))).length;
  assert.ok(size < 250_000, `${size} bytes`);
});

test("the packed module, installed in an empty project, type-checks and runs in Node and through a bundler", async t => {
  const cwd = join(scratch, "project");
  mkdirSync(cwd);
  scratchFile("project/package.json", '{ "type": "module" }');
  scratchFile("project/main.ts", PROGRAM);
  const tarball = (await run("npm", ["pack", "--silent", PACKAGE], { cwd })).stdout.trim();
  await run("npm", ["install", "--offline", "--no-audit", `./${tarball}`], { cwd });
  const tsc = join(WEB, "node_modules", ".bin", "tsc");
  await run(
    tsc,
    ["--strict", "--module", "nodenext", "--target", "es2022", "--skipDefaultLibCheck", "main.ts"],
    { cwd },
  );

  const { hash } = await native("gray-scott", "--size", "32x24", "--seed", 1, "--steps", 10);
  assert.equal((await run(process.execPath, ["main.js"], { cwd })).stdout, `cpu ${hash}\n`);

  buildSync({
    entryPoints: [join(cwd, "main.js")],
    bundle: true,
    format: "esm",
    outfile: join(cwd, "bundle.js"),
  });
  scratchFile("project/index.html", '<script type="module" src="bundle.js"></script>');
  const init = () => (console.log = (...words) => (window.said = words.join(" ")));
  const page = await visit(t, `${origin}/scratch/project/`, { init });
  assert.equal(await (await page.waitForFunction(() => window.said)).jsonValue(), `fragment ${hash}`);
});
