// The module's calls, in Node, where the CPU back end is all there is.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { PACKAGE } from "../scripts/paths.ts";
import { COUNTER } from "./harness.js";

const { load, TwingridError } = await import(pathToFileURL(join(PACKAGE, "twingrid.js")).href);

test("calls take effect in order, awaited or not", async () => {
  const sim = await load(COUNTER, { size: "2x1", preset: "double" });
  const values = [10, 20];
  const calls = [sim.write("n", values), sim.step(300), sim.set("gain", 0.5), sim.step(2), sim.read("n")];
  values[0] = 99;
  assert.deepEqual([...(await calls[4])], [611, 621]);
  await sim.brush("dab", 1, 0);
  assert.deepEqual([...(await sim.read("mark"))], [0, 1]);
  await sim.reset(9);
  const { steps, seed, params, backend } = await sim.status();
  assert.deepEqual([steps, seed, params.gain, backend], [0, 9, 0.5, "cpu"]);
});

test("a state carries a run to another simulation", async () => {
  const source = COUNTER.replace("n + gain", "n + random()");
  const first = await load(source);
  await first.load(source, { state: { ...(await first.state()), steps: 2 ** 32 + 2 ** 31 } });
  await first.step(3);
  const second = await load(source, { state: await first.state() });
  for (const sim of [first, second]) assert.equal(await sim.step(2), 2 ** 32 + 2 ** 31 + 5);
  assert.equal(await second.hash(), await first.hash());
});

test("bad arguments are rejections that name the cause, and change nothing", async () => {
  const sim = await load(COUNTER);
  const before = await sim.hash();
  const cases = [
    [() => sim.load("grey-scott"), /gray-scott/],
    [() => sim.load(COUNTER, { size: "8" }), /a size looks like/],
    [() => sim.load(COUNTER, { seed: 1.5 }), /seed/],
    [() => sim.load(COUNTER, { backend: "gpu" }), /no back end named 'gpu'/],
    [() => sim.load(COUNTER, { backend: "fragment" }), /WebGL2 is not available/],
    [() => sim.load(COUNTER, { size: "30000x30000" }), /memory/],
    [() => sim.load(COUNTER, { loads: { n: { width: 2, height: 2, values: [1] } } }), /cannot hold 1 values/],
    [() => sim.load(COUNTER, { state: { steps: 1, fields: {} } }), /lacks the field 'mark'/],
    [() => sim.load(COUNTER, { state: { steps: 1, fields: { n: [1] } } }), /8 x 4 cells/],
    [() => sim.load(COUNTER, { sise: "4x4" }), /no option named 'sise'/],
    [() => sim.load("models/waves.tg"), /not the file/],
    [() => sim.brush("dab"), /finite|nan/],
    [() => sim.step(-1), /step count/],
    [() => sim.set("gian", 1), /gain/],
    [() => sim.set("gain", NaN), /nan/],
    [() => sim.read("nothing"), /no field/],
    [() => sim.write("n", [1]), /8 x 4 cells/],
    [() => sim.write("n", Array(32).fill(Infinity)), /inf/],
    [() => sim.play(), /canvas/],
  ];
  for (const [action, cause] of cases)
    await assert.rejects(
      action(),
      error => error instanceof TwingridError && cause.test(error.message),
      String(action),
    );
  await assert.rejects(sim.edit("grid 2 x 2\nfield h = depht"), {
    kind: "input",
    line: 2,
    column: 11,
    length: 5,
  });
  assert.equal(await sim.hash(), before);
});

test("destroying a simulation ends a long run", async () => {
  const sim = await load(COUNTER);
  const running = sim.step(1e12);
  setTimeout(() => sim.destroy(), 50);
  await assert.rejects(running, /destroyed/);
  await assert.rejects(sim.hash(), /destroyed/);
});
