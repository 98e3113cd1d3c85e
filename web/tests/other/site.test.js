// The hashes, Verify, Save and Export, in a browser other than Chromium. `tools/ports firefox webkit` runs this.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../scripts/paths.ts";
import { COUNTER, linkTo, native, pixelsOf, run, scratch, scratchFile } from "../harness.js";
import { call, downloaded, inPage, open, press, shown, startBrowser, until } from "./browser.js";

const counter = scratchFile("counter.tg", COUNTER);

async function openCounter(seed) {
  await open(`/site/${linkTo(COUNTER, { seed })}`);
  await press("Pause");
  await call("reset");
  await call("step", 3);
}

async function exported(kind) {
  await press("Export");
  await press(kind);
  return downloaded();
}

async function hashes(t) {
  await openCounter(0);
  await inPage(frame => void (frame.requestAnimationFrame = () => 1)); // only one picture of each is wanted
  for (const line of readFileSync(join(ROOT, "fixtures", "hashes.txt"), "utf8").match(/^\w.*/gm))
    await t.test(line, async () => {
      const [hash, model, ...words] = line.split(" ");
      const option = name => (words.includes(name) ? words[words.indexOf(name) + 1] : undefined);
      const file = model.endsWith(".tg") && join(ROOT, model);
      const steps = Number(option("--steps") ?? (await native(file, ...words)).steps);
      const options = {
        preset: option("--preset"),
        size: option("--size"),
        seed: Number(option("--seed") ?? 0),
      };
      for (const backend of ["cpu", "fragment"]) {
        await call("load", file ? readFileSync(file, "utf8") : model, { ...options, backend });
        await call("step", steps);
        assert.deepEqual([await call("hash"), (await call("status")).backend], [hash, backend]);
      }
      const pixels = await inPage(async frame => [...(await frame.twingrid.pixels(48, 32))]);
      assert.ok(file || pixels.some((value, i) => value !== pixels[i % 4]), "the picture is one colour");
    });
}

async function verify(t) {
  await openCounter(1);
  await press("Verify");
  await press("Verify on this device");
  const said = await shown(".verdict:not([data-state=uncomputed], [data-state=running])");
  const [, steps] = /step ([\d,]+)/.exec(said) ?? assert.fail(said);
  const { hash } = await native(counter, "--seed", 1, "--steps", steps.replaceAll(",", ""));
  assert.match(said, new RegExp(`bit for bit.*${hash}`, "s"));
  await press("Device");
  await shown("body", "This device is exact");
  t.diagnostic(`${await inPage(() => navigator.userAgent)}: ${(await call("status")).device}`);
}

async function save() {
  await openCounter(2);
  await call("write", "mark", [...Array(32).keys()]);
  const hash = await call("hash");
  await press("Save");
  await shown("dialog[open]");
  await press("Save");
  await shown("body", "Saved “test”");
  await open("/site/#saved=test");
  await until(async frame => (await frame.twingrid.status()).steps === 3);
  assert.equal(await call("hash"), hash);
}

async function exportFiles() {
  await openCounter(3);
  assert.equal(String(await exported("Model")), COUNTER);
  assert.equal(JSON.parse(await exported("Project")).state.steps, 3);
  await native(counter, "--steps", 3, "--save", "mark=native.npy");
  assert.deepEqual(await exported("NumPy array"), readFileSync(join(scratch, "native.npy")));
  await call("write", "mark", [...Array(16).fill(1), ...Array(16).fill(0)]);
  const pixel = pixelsOf(await exported("Picture"));
  assert.deepEqual([...pixel(0.5, 0.4), ...pixel(0.5, 0.6)], [255, 255, 255, 0, 0, 0]);

  scratchFile("alone.html", await exported("Web page"));
  await open("/scratch/alone.html");
  const state = await inPage(async frame => {
    await frame.twingrid.pause();
    return [...(await frame.twingrid.read("mark"))];
  });
  assert.deepEqual(state, [...Array(16).fill(1), ...Array(16).fill(0)]);
}

async function exportVideo(t) {
  await openCounter(4);
  await call("write", "mark", [...Array(16).fill(1), ...Array(16).fill(0)]);
  await press("Export");
  await press("Video");
  const toast = frame => frame.document.querySelector(".toast")?.innerText;
  let outcome = await until(`frame => frame.twingrid.player.steps > 120 || (${toast})(frame)`);
  if (outcome === true) {
    await press("Stop recording");
    outcome = await until(`frame => !!frame.offered || (${toast})(frame)`);
  }
  // Debian 12's WebKitGTK records no canvas at all. The page must say so.
  if (outcome !== true && process.env.OTHER_BROWSER === "webkit") {
    assert.match(outcome, /cannot record video/);
    return t.skip(outcome);
  }
  assert.equal(outcome, true);
  const video = scratchFile("video", await downloaded());
  await run("ffmpeg", ["-y", "-i", video, "-update", "1", join(scratch, "last.png")]);
  const pixel = pixelsOf(readFileSync(join(scratch, "last.png")));
  assert.ok(
    pixel(0.5, 0.4)[1] > 200 && pixel(0.5, 0.6)[1] < 50,
    `${pixel(0.5, 0.4)} over ${pixel(0.5, 0.6)}`,
  );
}

test(process.env.OTHER_BROWSER, async t => {
  t.after(await startBrowser());
  await t.test("Verify passes with the native hash, and so does the probe", verify);
  await t.test("saved work opens again at its step", save);
  await t.test("the model, the project, a field, the picture and a page export", exportFiles);
  await t.test("a video holds the picture", exportVideo);
  await t.test("the committed hashes, on the CPU and on WebGL2", hashes);
});
