import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  call,
  COUNTER,
  linkTo,
  native,
  openTab,
  playground,
  press,
  scratchFile,
  typeOver,
} from "./harness.js";

const WIDE = { viewport: { width: 1100, height: 700 } };
const reaches = (page, state) => page.locator(`.verdict[data-state="${state}"]`).waitFor();
const text = page => page.locator(".verdict").innerText();

async function verify(page, state) {
  await press(page, "Verify on this device");
  await reaches(page, state);
  return text(page);
}

// The counter's pass as a Shadertoy buffer, with `fault` run last.
const shadertoy = fault => `uniform float gain;
void mainImage(out vec4 colour, in vec2 at) {
  colour = texelFetch(iChannel0, ivec2(at), 0);
  colour.g += gain;
  ${fault}
}`;

test("a verdict comes from a worker, and any change retires it", async t => {
  const page = await playground(t, linkTo(COUNTER, { seed: 3 }), WIDE);
  await openTab(page, "Verify");
  await reaches(page, "uncomputed");
  await page.getByLabel("Steps", { exact: true }).fill("7");
  const { hash } = await native(scratchFile("counter.tg", COUNTER), "--seed", 3, "--steps", 7);
  const [, said] = await Promise.all([page.waitForEvent("worker"), verify(page, "passed")]);
  assert.match(said, new RegExp(`bit for bit.*step 7.*${hash}`, "s"));
  await assertAccessible(page);

  await press(page, "double");
  await reaches(page, "uncomputed");
  assert.match(await text(page), /no longer holds/);
  await verify(page, "passed");
  await openTab(page, "Model");
  await typeOver(page, "The model's source", `${COUNTER} broken`);
  await openTab(page, "Verify");
  await reaches(page, "uncomputed");
  assert.match(await verify(page, "invalid"), /not running/);
  await page.getByLabel("Steps", { exact: true }).fill("");
  assert.match(await verify(page, "invalid"), /must be a number/);
});

test("a pasted shader passes, fails at the right cell, or does not compile", async t => {
  const page = await playground(t, linkTo(COUNTER), WIDE);
  await openTab(page, "Verify");
  await page.getByLabel("Steps", { exact: true }).fill("9");
  await press(page, "Start from ours");
  assert.match(await verify(page, "passed"), /Your shader matches/);

  await typeOver(
    page,
    "Your shader",
    shadertoy("if (ivec2(at) == ivec2(5, 1) && colour.g == 4.0) colour.g = 4.5;"),
  );
  await reaches(page, "uncomputed");
  assert.match(
    await verify(page, "failed"),
    /step 4\..*count.*n.*x 5, y 1.*4\s0x40800000.*4\.5\s0x40900000.*1 of 32/s,
  );
  const odd = await page.getByRole("img", { name: "Difference map" }).evaluate(map => {
    const cells = new Uint32Array(map.getContext("2d").getImageData(0, 0, map.width, map.height).data.buffer);
    return [...cells.keys()].filter(cell => cells[cell] !== cells[0]);
  });
  assert.deepEqual(odd, [1 * 8 + 5]);
  await assertAccessible(page);

  await page.getByLabel("Tolerance").fill("0.5");
  assert.match(await verify(page, "passed"), /within 0\.5/);
  await typeOver(page, "Your shader", shadertoy("colour = nothing;"));
  assert.match(await verify(page, "invalid"), /nothing/);
  assert.match(
    await page.locator(".boxed .cm-line:has(.cm-lintRange-error, .cm-lintPoint-error)").textContent(),
    /nothing/,
  );
});

test("a shader whose pass never ran does not pass, and a verdict says what it covered", async t => {
  const page = await playground(t, linkTo(`${COUNTER}every 20, last { pass rare { n' = n * 2 } }`), WIDE);
  await openTab(page, "Verify");
  await page.getByLabel("Steps", { exact: true }).fill("5");
  assert.match(await verify(page, "passed"), /Not checked, since this pass never ran in these steps: rare/);
  await page.getByLabel("In place of").selectOption("rare");
  await press(page, "Start from ours");
  assert.match(await verify(page, "invalid"), /rare.*never ran/);
  await page.getByLabel("Steps", { exact: true }).fill("40");
  assert.match(await verify(page, "passed"), /ran 2 times, in place of the pass rare.*Every pass/s);
});

test("a difference that is only rounding offers lock step, which finds the fault behind it", async t => {
  const page = await playground(t, linkTo(COUNTER), WIDE);
  await openTab(page, "Verify");
  await page.getByLabel("Steps", { exact: true }).fill("6");
  await typeOver(page, "Your shader", shadertoy("colour.g *= colour.g == 5.0 ? 2.0 : 1.0000002;"));
  assert.match(await verify(page, "failed"), /at step 1\..*only rounding/s);
  await page.getByRole("button", { name: "Verify in lock step" }).click();
  await page.getByText("first differs from the CPU at step 5").waitFor();
  assert.doesNotMatch(await text(page), /only rounding/);
});

test("a NaN on both sides is a failure", async t => {
  const page = await playground(t, linkTo(COUNTER.replace("n + gain", "sqrt(2 - step)")), WIDE);
  await openTab(page, "Verify");
  assert.match(await verify(page, "failed"), /blows up, to NaN or infinity, at step 4/);
});

test("a long check leaves the page alive, and ends with no verdict if cancelled or if the context is lost", async t => {
  const page = await playground(t, linkTo(COUNTER), WIDE);
  await openTab(page, "Verify");
  await page.getByLabel("Steps", { exact: true }).fill("1000000000");
  await verify(page, "running");
  await page.waitForFunction(() => document.querySelector(".verdict progress").value > 0);
  assert.equal(await call(page, "step", 1), 1);
  await press(page, "Cancel");
  await reaches(page, "uncomputed");

  await verify(page, "running");
  await page.evaluate(() =>
    window.twingrid.canvas.getContext("webgl2").getExtension("WEBGL_lose_context").loseContext(),
  );
  await reaches(page, "uncomputed");
  assert.match(await verify(page, "invalid"), /context is lost/);
});

test("where a worker has no WebGL2, the page itself verifies, and can still cancel", async t => {
  const page = await playground(t, linkTo(COUNTER), WIDE);
  await page.route("**/worker-*.js", async route => {
    const script = await (await route.fetch()).text();
    await route.fulfill({ contentType: "text/javascript", body: `OffscreenCanvas = undefined; ${script}` });
  });
  await openTab(page, "Verify");
  await page.getByLabel("Steps", { exact: true }).fill("1000000000");
  await verify(page, "running");
  await page.waitForFunction(() => document.querySelector(".verdict progress").value > 0);
  assert.equal(page.workers().length, 0);
  await press(page, "Cancel");
  await reaches(page, "uncomputed");
  await page.getByLabel("Steps", { exact: true }).fill("7");
  const { hash } = await native(scratchFile("counter.tg", COUNTER), "--steps", 7);
  assert.match(await verify(page, "passed"), new RegExp(hash));
});

test("the probe gives a report to copy", async t => {
  const page = await playground(t, "#model=impulse", WIDE);
  await openTab(page, "Device");
  await page.getByText("This device is exact").waitFor();
  await assertAccessible(page);
  await press(page, "Test every model");
  await page
    .locator(".stages li", { hasText: /[0-9a-f]{16}$/ })
    .first()
    .waitFor();
  await press(page, "Copy the report");
  const report = await page.evaluate(() => navigator.clipboard.readText());
  assert.match(report, /device: .*SwiftShader.*pass +read-back.*pass +underflow.*models, .*pass/s);
});
