// A terrain's grid takes the picture's shape and follows the view. Tiles come from a server of the test's own.
import { encode } from "fast-png";
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { call, drop, exported, linkTo, long, native, openTab, playground, press } from "./harness.js";
import { opening, paint, reload } from "./work.js";

const SMALL = { viewport: { width: 480, height: 560 } };
const LAND = `grid 40 x 30
param metres as cell_width = 100
param east = 0
param south = 0
field ground as elevation = 0.001 * (east + metres * (x - (width - 1) / 2))
field depth = 0
pass rest { depth' = depth }
brush pour { depth' = stroke < 2 ? 1 : depth }
view land as terrain { height = ground; water = depth; cell = metres; top_down = 1; columns = 96; origin = ["east", "south"] }
`;

/** A tile's height is 100 m for each level of its zoom. `hold` keeps requests waiting, and `status` fails them. */
async function tileServer(t) {
  const pictures = [];
  const picture = zoom => {
    const colour = [128 + Math.floor((100 * zoom) / 256), (100 * zoom) % 256, 0];
    const data = Uint8Array.from({ length: 3 * 4 * 4 }, (_, i) => colour[i % 3]);
    return (pictures[zoom] ??= encode({ width: 4, height: 4, channels: 3, data }));
  };
  const tiles = { asked: [], hold: null, status: () => 200, picture };
  const server = createServer(async (request, response) => {
    const [zoom, x, y] = request.url.match(/\d+/g).map(Number);
    tiles.asked.push({ zoom, x, y });
    await tiles.hold;
    response.writeHead(tiles.status(zoom), {
      "Access-Control-Allow-Origin": "*",
      "Cache-Control": "no-store",
    });
    response.end(tiles.picture(zoom));
  });
  await new Promise(resolve => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close().closeAllConnections());
  return Object.assign(tiles, { address: `http://127.0.0.1:${server.address().port}/{z}/{x}/{y}.png` });
}

async function loadPlace(page, tiles, place) {
  await openTab(page, "Data");
  await page.getByLabel("Tile address").fill(tiles.address);
  for (const [label, text] of Object.entries(place)) await page.getByLabel(label).fill(String(text));
  await press(page, "Load tiles");
  await page.getByText(/Loaded \d+ tiles/).waitFor();
}

async function boxOf(page) {
  const canvas = page.locator(".frame canvas");
  await canvas.evaluate(each => each.scrollIntoView({ block: "center" })); // the Data tab may be a screen below
  return canvas.boundingBox();
}

async function wheel(page, factor) {
  const { x, y, width, height } = await boxOf(page);
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.wheel(0, -Math.log(factor) / 0.0015);
}

/** Drags the land leftwards by a share of the picture's width. */
async function pan(page, share) {
  const { x, y, width, height } = await boxOf(page);
  await page.mouse.move(x + width * (0.5 + share / 2), y + height / 2);
  await page.mouse.down({ button: "middle" });
  await page.mouse.move(x + width * (0.5 - share / 2), y + height / 2, { steps: 3 });
  await page.mouse.up({ button: "middle" });
}

/** Runs `action`, and gives the run once the grid has moved. */
async function moved(page, action) {
  await page.evaluate(() => {
    window.hasMoved = false;
    window.twingrid.addEventListener("load", () => (window.hasMoved = true), { once: true });
  });
  await action();
  await page.waitForFunction(() => window.hasMoved);
  await page.locator(".loading").waitFor({ state: "detached" });
  return call(page, "status");
}

async function volume(page) {
  const { params } = await call(page, "status");
  return (await call(page, "read", "depth")).reduce((a, b) => a + b) * params.metres ** 2;
}

const heights = async page => [...new Set((await call(page, "read", "ground")).map(Math.round))];

function assertNear(found, wanted, share) {
  assert.ok(Math.abs(found / wanted - 1) <= share, `${found} is not within ${share} of ${wanted}`);
}

async function assertPictureShape(page, { width, height }, columns) {
  const box = await boxOf(page);
  assert.equal(width, columns);
  assertNear(width / height, box.width / box.height, 0.02);
}

test("the grid follows a zoom and a pan over generated land, with its water", async t => {
  const page = await playground(t, linkTo(LAND), SMALL);
  await paint(page, 0.5, 0.5);
  const poured = await volume(page);
  assert.ok(poured > 0);
  const closer = await moved(page, () => wheel(page, 3));
  await assertPictureShape(page, closer, 96);
  assert.ok(closer.params.metres < 30);
  assertNear(await volume(page), poured, 0.001);

  const aside = await moved(page, () => pan(page, 0.25));
  assertNear(aside.params.east - closer.params.east, 0.25 * 96 * closer.params.metres, 0.03);
  assertNear(aside.params.metres, closer.params.metres, 0.01);
  assertNear(await volume(page), poured, 0.001);

  await reload(page);
  assertNear(await volume(page), poured, 0.001);
  await call(page, "reset");
  assert.equal(await volume(page), 0);

  await openTab(page, "Data");
  await page.getByLabel("Follow the view").uncheck();
  await reload(page);
  await openTab(page, "Data");
  await wheel(page, 2);
  await page.waitForTimeout(900);
  assert.equal((await call(page, "status")).params.metres, aside.params.metres);
  const asked = await moved(page, () => press(page, "Centre the grid"));
  assertNear(asked.params.metres, aside.params.metres / 2, 0.01);
});

test("over tiles it takes those of the new zoom and place, even after a reload", async t => {
  const tiles = await tileServer(t);
  const page = await playground(t, linkTo(LAND), SMALL);
  await loadPlace(page, tiles, { Latitude: 0, Longitude: 0, Zoom: 8 });
  await assertPictureShape(page, await call(page, "status"), 96);
  assert.deepEqual(await heights(page), [800]);
  await paint(page, 0.5, 0.5);
  const poured = await volume(page);

  const closer = await moved(page, () => wheel(page, 4));
  assert.deepEqual(await heights(page), [1000]);
  assertNear(await volume(page), poured, 0.001);
  assert.deepEqual(closer.loaded, ["ground"]);

  await reload(page);
  await openTab(page, "Data");
  await moved(page, () => pan(page, 0.25));
  const degrees = (0.25 * 96 * closer.params.metres) / 111_320;
  await page.waitForFunction(
    box => Number(box.value) > 0.01,
    await page.getByLabel("Longitude").elementHandle(),
  );
  assertNear(Number(await page.getByLabel("Longitude").inputValue()), degrees, 0.1);
  assertNear(await volume(page), poured, 0.001);

  tiles.status = zoom => (zoom === 12 ? 500 : 200);
  const before = await call(page, "hash");
  await wheel(page, 4);
  await page.getByText(/The grid stays where it is.*HTTP status 500/).waitFor();
  assert.equal(await call(page, "hash"), before);

  tiles.status = zoom => (zoom === 12 ? 403 : 200); // as a bucket says that it has no such tile
  await moved(page, () => wheel(page, 0.9));
  assert.deepEqual(await heights(page), [1100]);
  assert.equal(await page.getByText("The grid stays where it is").count(), 0);
});

test("a slow move can be cancelled, and never replaces a file dropped since", async t => {
  const tiles = await tileServer(t);
  const page = await playground(t, linkTo(LAND), SMALL);
  await loadPlace(page, tiles, { Latitude: 0, Longitude: 0, Zoom: 8 });
  let release;
  tiles.hold = new Promise(resolve => (release = resolve));
  await wheel(page, 4);
  await press(page, "Cancel loading");
  await page.locator(".loading").waitFor({ state: "detached" });
  assert.deepEqual(await heights(page), [800]);

  await wheel(page, 2);
  await page.getByRole("progressbar", { name: "Loading tiles" }).waitFor();
  await moved(page, () => drop(page, "mine.csv", Buffer.from("7,7,7\n7,7,7\n")));
  release();
  const asked = tiles.asked.length;
  await wheel(page, 3); // nor is the file resampled unasked
  await page.waitForTimeout(900);
  assert.deepEqual(await call(page, "read", "ground"), Array(6).fill(7));
  assert.equal(tiles.asked.length, asked);
});

test("a project's file fetches no tiles until the user says where from", async t => {
  const tiles = await tileServer(t);
  const page = await playground(t, linkTo(LAND), SMALL);
  await loadPlace(page, tiles, { Latitude: 0, Longitude: 0, Zoom: 8 });
  const file = await exported(page, "Project");
  await opening(page, async () => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Open")]);
    await chooser.setFiles(file);
  });
  await page.getByText("No more are fetched until").waitFor();
  assert.equal(await page.getByLabel("Follow the view").isChecked(), false);
  await page.getByLabel("Tile address").fill(tiles.address);
  const asked = tiles.asked.length;
  await wheel(page, 4);
  await page.waitForTimeout(900);
  assert.equal(tiles.asked.length, asked);
  await page.getByLabel("Follow the view").check();
  await moved(page, () => wheel(page, 1.05));
  assert.deepEqual(await heights(page), [1000]);
});

test("tiles of 260 and 516 pixels lose their borders", async t => {
  const tiles = await tileServer(t);
  const page = await playground(t, linkTo(LAND), SMALL);
  for (const side of [260, 516]) {
    const isBorder = at => at < 2 || at >= side - 2;
    const data = new Uint8Array(3 * side * side).map((_, i) => {
      const pixel = Math.floor(i / 3);
      return [isBorder(pixel % side) || isBorder(Math.floor(pixel / side)) ? 140 : 129, side % 250, 0][i % 3];
    });
    const picture = encode({ width: side, height: side, channels: 3, data });
    tiles.picture = () => picture;
    await moved(page, () => loadPlace(page, tiles, { Latitude: 0, Longitude: 0, Zoom: 8 })); // where four meet
    assert.deepEqual(await heights(page), [256 + (side % 250)]);
  }
});

test("rain opens in the picture's shape", async t => {
  const page = await playground(t, "#model=rain");
  await assertPictureShape(page, await call(page, "status"), 384); // the tests have no GPU
  await openTab(page, "Data");
  await page.getByRole("button", { name: "Use 960" }).waitFor();
});

test("two fingers pan over the land, even from an oblique camera", async t => {
  const options = { viewport: { width: 360, height: 640 }, device: { hasTouch: true, isMobile: true } };
  const page = await playground(t, linkTo(LAND.replace("top_down = 1; ", "")), options);
  const session = await page.context().newCDPSession(page);
  const { y, height } = await boxOf(page);
  const touch = (type, ...xs) =>
    session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: xs.map((x, id) => ({ x, y: y + height / 2, id })),
    });
  const { params } = await moved(page, async () => {
    await touch("touchStart", 220, 300);
    for (const x of [180, 140, 100]) await touch("touchMove", x, x + 80);
    await touch("touchEnd", 100); // the grid must not move under the other finger
    await page.waitForTimeout(900);
    assert.equal((await call(page, "status")).params.east, 0);
    await touch("touchEnd");
  });
  assert.ok(params.east > 1000);
  assert.equal(await volume(page), 0);
  assert.ok(await page.getByRole("button", { name: "Restore the defaults" }).isDisabled());
});

test("after a move at full width, rain's settings give the native program's numbers", long, async t => {
  const page = await playground(t, "#model=rain", SMALL);
  await openTab(page, "Data");
  await assertPictureShape(page, await moved(page, () => press(page, "Use 960")), 960);
  const { width, height, params } = await moved(page, () => wheel(page, 4));
  assert.ok(width === 960 && params.cell_width < 40);
  const settings = Object.entries(params).flatMap(([name, value]) => ["--set", `${name}=${value}`]);
  const { hash } = await native("rain", "--size", `${width}x${height}`, "--steps", 0, ...settings);
  assert.equal(await call(page, "hash"), hash);
});
