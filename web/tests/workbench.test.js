import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ROOT } from "../scripts/paths.ts";
import { assertAccessible, assertNoOverflow, press, scratchFile, visit } from "./harness.js";

const FILE = join(ROOT, "fixtures", "workbench.html");
const [O, Q] = ["(0, 0)", "(0.25, 0.25)"];
const FIRST_STEP = [O, Q, O, Q, "(0, -1)", Q, O, Q, O];
const NOT_RUN = Array(9).fill("not run");

const open = (t, file = FILE) =>
  visit(t, pathToFileURL(file).href, { viewport: { width: 360, height: 640 } });
const state = page => page.locator("#status").getAttribute("data-state");
const column = (page, index) => page.locator(`#results td:nth-of-type(${index})`).allTextContents();

test("the workbench goes through its states", async t => {
  const page = await open(t);
  const centre = page.getByLabel("Height h at x 2, y 2");
  assert.equal(await state(page), "uncomputed");
  assert.deepEqual([await column(page, 1), await column(page, 2)], [FIRST_STEP, NOT_RUN]);

  await press(page, "Forward");
  await press(page, "Forward");
  assert.deepEqual(
    [await state(page), await column(page, 2), await column(page, 3)],
    ["partial", FIRST_STEP, NOT_RUN],
  );
  await press(page, "Reverse");
  assert.deepEqual([await state(page), await column(page, 3)], ["success", FIRST_STEP]);
  assert.match(await page.locator("#status").textContent(), /Forward and Reverse agree on 25 of 25/);
  assert.equal(await centre.inputValue(), "1");

  await page.getByLabel("Velocity v at x 2, y 2").fill("0.5");
  assert.deepEqual([await state(page), await column(page, 2)], ["uncomputed", NOT_RUN]);
  await press(page, "Reverse");
  assert.deepEqual([(await column(page, 1))[4], (await column(page, 3))[4]], ["none: edited", "(0.5, -0.5)"]);

  for (const text of ["", "abc", "1e39", "0x1", "3e38"]) {
    await centre.fill(text);
    await press(page, "Forward");
    assert.equal(await state(page), "invalid", text);
    if (text !== "3e38") assert.deepEqual(await column(page, 2), NOT_RUN);
  }

  await press(page, "Reset");
  assert.deepEqual(
    [await state(page), await column(page, 2), await column(page, 3)],
    ["uncomputed", NOT_RUN, NOT_RUN],
  );
  assert.equal(await page.getByLabel("Velocity v at x 2, y 2").inputValue(), "0");
  assert.equal(page.requested.length, 1);
});

test("the workbench notices a wrong border cell, which it does not show", async t => {
  const faulty = readFileSync(FILE, "utf8").replace(
    "pairs[cell] = [0, 0];",
    "pairs[cell] = [0, cell === 24 ? 1 : 0];",
  );
  const page = await open(t, scratchFile("faulty.html", faulty));
  await press(page, "Forward");
  assert.equal(await state(page), "mismatch");
  assert.match(await page.locator("#status").textContent(), /24 of 25/);
});

test("the workbench is readable at 360 px", async t => {
  const page = await open(t);
  await page.getByLabel("Wave response k").fill("-1.2345678e-20");
  await press(page, "Forward");
  await assertNoOverflow(page);
  await assertAccessible(page);
  await page.keyboard.press("Tab");
  const found = await page.evaluate(() => ({
    smallest: Math.min(
      ...[...document.querySelectorAll("body *")].map(each => parseFloat(getComputedStyle(each).fontSize)),
    ),
    types: [...document.querySelectorAll("button")].map(each => each.type),
    outline: getComputedStyle(document.activeElement).outlineStyle,
    stored: localStorage.length + sessionStorage.length,
  }));
  assert.deepEqual(found, {
    smallest: 16,
    types: ["button", "button", "button"],
    outline: "solid",
    stored: 0,
  });
});
