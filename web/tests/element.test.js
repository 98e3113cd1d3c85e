import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { COUNTER, embedding, hideWebGL2, native, pixelsOf, scratchFile, site } from "./harness.js";

const MOVING = { reducedMotion: "no-preference", viewport: { width: 320, height: 160 } };
const inline = (attributes, source = COUNTER) =>
  `<twingrid-sim ${attributes}><script type="text/plain">${source}</script></twingrid-sim>`;
const reaches = (page, state, id = "") => page.locator(`twingrid-sim${id}[state="${state}"]`).waitFor();
const ask = (page, id, method, ...values) =>
  page
    .locator(id)
    .evaluate(async (element, [name, given]) => (await element.ready)[name](...given), [method, values]);
const frames = page =>
  page.evaluate(async () => {
    for (let i = 0; i < 6; i++) await new Promise(requestAnimationFrame);
  });

test("several elements share a page, each with its own model and settings", async t => {
  const file = scratchFile("own.tg", COUNTER);
  const page = await embedding(
    t,
    `<style>twingrid-sim { width: 100px }</style>
     <twingrid-sim id=a model="gray-scott" size="32x24" seed="2" preset="chaos" warmup="10"></twingrid-sim>
     <twingrid-sim id=b src="own.tg" params="gain = 2.5, mode=1" warmup="4"></twingrid-sim>
     ${inline("id=c warmup=4")}
     <twingrid-sim id=still model="impulse"></twingrid-sim>
     <twingrid-sim id=d src="absent.tg"></twingrid-sim>
     ${inline("id=f pointer=drags")}
     <twingrid-sim id=e>grid 2 x 2\nfield h = &lt;b></twingrid-sim>`,
  );
  const hashOf = async (...words) => (await native(...words)).hash;
  assert.equal(
    await ask(page, "#a", "hash"),
    await hashOf("gray-scott", "--size", "32x24", "--seed", 2, "--preset", "chaos", "--steps", 10),
  );
  assert.equal(await ask(page, "#b", "hash"), await hashOf(file, "--set", "gain=2.5", "--steps", 4));
  assert.equal(await ask(page, "#c", "hash"), await hashOf(file, "--steps", 4));
  assert.equal((await ask(page, "#still", "status")).steps, 4);
  await page.locator('#d[state="error"]').getByText("absent.tg: HTTP status 404").waitFor();
  await page.locator('#f[state="error"]').getByText("no pointer named 'drags'").waitFor();
  await page.locator('#e[state="error"] p').getByText("field h = <b>").waitFor();

  await page.locator("#c").evaluate(element => element.setAttribute("params", "gain=3"));
  const { params, steps } = await ask(page, "#c", "status");
  assert.deepEqual([params.gain, steps], [3, 4]);
  await page.locator("#c").evaluate(element => element.setAttribute("size", "3x3"));
  assert.deepEqual(await ask(page, "#c", "size"), { width: 3, height: 3 });
  const freed = await page.locator("#c").evaluate(async element => {
    const { canvas } = await element.ready;
    element.remove();
    return canvas.getContext("webgl2").isContextLost();
  });
  assert.ok(freed);
});

test("it covers its box, undistorted", async t => {
  const disc =
    'grid 64 x 64\nfield h = length(cell - 31.5) < 8\npass p { h\' = h }\nview h in 0 .. 1, colours ["#f00", "#00f"]';
  const page = await embedding(t, inline("background", disc), { viewport: { width: 320, height: 160 } });
  await reaches(page, "paused");
  const pixel = pixelsOf(await page.screenshot());
  const isDisc = (dx, dy) => pixel(0.5 + dx / 320, 0.5 + dy / 160)[2] > 128;
  // A cell is five pixels, so the disc's radius is 40 both ways.
  assert.deepEqual([isDisc(34, 0), isDisc(0, 34), isDisc(46, 0), isDisc(0, 46)], [true, true, false, false]);
  assert.deepEqual(
    [pixel(0, 0), pixel(0.999, 0.999)],
    [
      [255, 0, 0],
      [255, 0, 0],
    ],
  );
});

test("a background follows the pointer beneath the page's content, which still takes clicks", async t => {
  const button = '<button style="width: 100vw; height: 90vh" onclick="this.textContent = 1"></button>';
  const page = await embedding(t, inline("id=a background") + button, MOVING);
  await reaches(page, "playing");
  await page.mouse.move(20, 100);
  await page.mouse.click(100, 100);
  assert.equal(await page.locator("button").textContent(), "1");
  const marks = Object.values(await ask(page, "#a", "read", "mark"));
  assert.deepEqual(
    [...marks.keys()].filter(cell => marks[cell]),
    [7, 16, 17, 18],
  );
});

test("it pauses off screen, in a hidden tab, for reduced motion and on request", async t => {
  const page = await embedding(t, `${inline("id=a")}<div style="height: 5000px"></div>`, MOVING);
  const steps = async () => (await ask(page, "#a", "status")).steps;
  const hide = hidden =>
    page.evaluate(value => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  const causes = [
    on => page.evaluate(y => scrollTo(0, y), on ? 2000 : 0),
    hide,
    on => page.emulateMedia({ reducedMotion: on ? "reduce" : "no-preference" }),
    on => page.locator("#a").evaluate((element, force) => element.toggleAttribute("paused", force), on),
  ];
  await reaches(page, "playing");
  for (const cause of causes) {
    await cause(true);
    await reaches(page, "paused");
    const held = await steps();
    await frames(page);
    assert.equal(await steps(), held);
    await cause(false);
    await reaches(page, "playing");
    await page.waitForFunction(before => document.querySelector("#a").simulation.player.steps > before, held);
  }
});

test("it shows its poster while the context is lost, and then goes on", async t => {
  const page = await embedding(t, inline('id=a warmup=9 poster="data:,"'));
  await reaches(page, "paused");
  const hash = await ask(page, "#a", "hash");
  const loser = await page
    .locator("canvas")
    .evaluateHandle(each => each.getContext("webgl2").getExtension("WEBGL_lose_context"));
  await loser.evaluate(each => each.loseContext());
  await reaches(page, "poster");
  await loser.evaluate(each => each.restoreContext());
  await reaches(page, "paused");
  assert.equal(await ask(page, "#a", "hash"), hash);
});

test("without WebGL2 it shows a poster: yours, the model's, or a still from the CPU", async t => {
  scratchFile("poster.svg", readFileSync(new URL("../src/playground/icon.svg", import.meta.url)));
  const body = `<style>twingrid-sim { width: 100px }</style>${inline('id=a poster="poster.svg"')}
    <twingrid-sim id=b model="flow"></twingrid-sim>${inline("id=c", COUNTER.replace("x == 7 && y == 0", "1"))}`;
  const page = await embedding(t, body, { init: hideWebGL2 });
  for (const id of ["#a", "#b", "#c"]) await reaches(page, "poster", id);
  const shown = id => page.locator(`${id} img`).evaluate(image => image.decode().then(() => image.src));
  assert.match(await shown("#a"), /scratch\/poster\.svg$/);
  assert.ok((await shown("#b")).startsWith(`${site}posters/flow.`));
  assert.deepEqual(pixelsOf(await page.locator("#c").screenshot())(0.5, 0.5), [255, 255, 255]);
});
