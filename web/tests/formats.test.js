// The stored formats. Their fixtures must keep opening.
import { deflateSync } from "fflate";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../scripts/paths.ts";
import { parseFragment, sharedFragment } from "../src/playground/link.ts";
import { projectFromJson, projectToJson } from "../src/playground/project.ts";

const fixture = name => readFileSync(join(ROOT, "fixtures", "web", name), "utf8").trim();
const packed = text => `#v1=${Buffer.from(deflateSync(Buffer.from(text))).toString("base64url")}`;

const PROJECT = {
  name: "Ripples ∿",
  source: "grid 5 x 5\nparam k = 0.25  # ½ at most\nfield h = random()\npass p { h' = h * k }\n",
  size: "3x2",
  seed: 7,
  params: { k: 0.125 },
  view: "h",
  place: { latitude: 36.1, longitude: -112.1, zoom: 11 },
};

test("a version 1 link opens", () => {
  assert.deepEqual(parseFragment(fixture("link-v1.txt")).project, { ...PROJECT, loads: undefined });
});

test("a version 1 saved project opens, with its data", () => {
  const values = Float32Array.of(1, 2, 3, 4, 5, -0.5);
  const h = {
    width: 3,
    height: 2,
    values,
    missing: Uint8Array.of(0, 0, 1, 0, 0, 0),
    cellWidth: 30,
    cellHeight: 20,
  };
  assert.deepEqual(projectFromJson(fixture("project-v1.json")), { ...PROJECT, loads: { h } });
  assert.deepEqual(projectFromJson(projectToJson({ ...PROJECT, loads: { h } })), {
    ...PROJECT,
    loads: { h },
  });
});

test("a link keeps only the members that it knows", () => {
  const json = JSON.stringify({
    twingrid: 1,
    ...PROJECT,
    src: "x",
    place: { ...PROJECT.place, template: "x" },
  });
  assert.deepEqual(parseFragment(packed(json)).project, { ...PROJECT, loads: undefined });
});

test("a bad link is refused with its cause", () => {
  const changed = members => packed(JSON.stringify({ twingrid: 1, ...PROJECT, ...members }));
  const cases = [
    [sharedFragment(PROJECT).slice(0, -20), /cut short/],
    ["#v1=%%%", /cut short/],
    ["#v1=", /cut short/],
    ["#v2=abc", /newer twingrid/],
    ["#src=elsewhere", /not a twingrid link/],
    [packed("[1]"), /not a twingrid project/],
    [packed(" ".repeat(5 << 20)), /more than 2 MiB/],
    [changed({ twingrid: 2 }), /version 2/],
    [changed({ source: 5 }), /"source"/],
    [changed({ seed: -1 }), /"seed"/],
    [changed({ params: { k: 1e39 } }), /"params"/],
  ];
  for (const [fragment, cause] of cases) assert.throws(() => parseFragment(fragment), cause);
});
