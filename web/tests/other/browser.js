// Firefox or WebKitGTK, as OTHER_BROWSER says. Playwright drives only its own builds of those, so a page of ours
// stands in for a driver: it holds the site in a frame, and runs each function that it fetches from the test.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { SITE } from "../../scripts/paths.ts";
import { serve } from "../../scripts/serve.ts";
import { scratch, scratchFile } from "../harness.js";

const PATIENCE_MS = Number(process.env.WEB_TIMEOUT ?? 300_000);

scratchFile(
  "driver.html",
  `<!doctype html><body style="margin: 0"><script type="module">
  for (let answer = {}; ; ) {
    const code = await (await fetch("/next", { method: "POST", body: JSON.stringify(answer) })).text();
    try {
      answer = { value: await eval(code)(document.querySelector("iframe")?.contentWindow) };
    } catch (error) {
      answer = { error: String(error) };
    }
  }
  </script>`,
);

const server = (await serve({ "/site/": SITE, "/scratch/": scratch }, 0)).unref();
const { port } = server.address();
const [serveFile] = server.listeners("request");
const page = new EventEmitter();
let waiting; // the response that will carry the next function
server.removeAllListeners("request").on("request", async (request, response) => {
  if (request.url !== "/next") return serveFile(request, response);
  const answer = JSON.parse(await text(request));
  waiting = response;
  page.emit("answer", answer);
});
const nextAnswer = async () => (await once(page, "answer", { signal: AbortSignal.timeout(PATIENCE_MS) }))[0];

// Firefox calls home, so our own server is made its proxy, and answers nothing.
function firefoxProfile() {
  const folder = mkdtempSync(join(scratch, "profile-"));
  const preferences = {
    "network.dns.disabled": true,
    "network.proxy.type": 1,
    "network.proxy.failover_direct": false,
    "network.proxy.allow_bypass": false,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": port,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": port,
    "browser.preonboarding.enabled": false,
    "datareporting.policy.dataSubmissionEnabled": false,
    "dom.max_script_run_time": 0,
  };
  const line = ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`;
  writeFileSync(join(folder, "user.js"), Object.entries(preferences).map(line).join(""));
  return folder;
}

const COMMANDS = {
  firefox: () => ["firefox-esr", "--no-remote", "--profile", firefoxProfile()],
  webkit: () => [process.env.MINIBROWSER, "--geometry=1280x900"],
};

/** Gives a function that ends the browser. */
export async function startBrowser() {
  const command = COMMANDS[process.env.OTHER_BROWSER];
  assert.ok(command, "OTHER_BROWSER must be firefox or webkit; tools/ports sets it");
  const [program, ...words] = command();
  const child = spawn(program, [...words, `http://127.0.0.1:${port}/scratch/driver.html`], {
    env: { ...process.env, HOME: mkdtempSync(join(scratch, "home-")) },
    stdio: ["ignore", "ignore", "inherit"],
  });
  const ended = once(child, "exit");
  void ended.then(() => page.emit("answer", { error: "the browser ended" }));
  assert.deepEqual(await nextAnswer(), {});
  return async () => {
    child.kill();
    await ended;
    server.closeAllConnections();
  };
}

/** Runs `task(frame, ...values)` in the browser, where `frame` is the window that `open` last made. */
export async function inPage(task, ...values) {
  const answer = nextAnswer();
  waiting.end(`frame => (${task})(frame, ...${JSON.stringify(values)})`);
  const { value, error } = await answer;
  if (error) throw new Error(error);
  return value;
}

/** Gives the first true result of `inPage`. */
export async function until(task, ...values) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await setTimeout(100)) {
    const result = await inPage(task, ...values);
    if (result) return result;
  }
  assert.fail(`waited in vain for ${task} ${values}`);
}

/** Opens a page afresh. What it offers to download is kept for `downloaded`, with no dialog of the browser's. */
export async function open(path) {
  await inPage(async (_, src) => {
    document.querySelector("iframe")?.remove();
    const element = Object.assign(document.createElement("iframe"), { src, width: 1100, height: 700 });
    await new Promise(resolve => (document.body.appendChild(element).onload = resolve));
    const frame = element.contentWindow;
    frame.HTMLAnchorElement.prototype.click = function () {
      frame.offered = this.href;
    };
  }, path);
  await until(frame => frame.twingrid?.status().then(Boolean, () => false));
}

export async function downloaded() {
  const base64 = await until(async frame => {
    if (!frame.offered) return null;
    const reader = new FileReader();
    reader.readAsDataURL(await (await fetch(frame.offered)).blob());
    frame.offered = null;
    await new Promise(resolve => (reader.onload = resolve));
    return reader.result.replace(/.*,/, "");
  });
  return Buffer.from(base64, "base64");
}

/** Calls window.twingrid. */
export const call = (method, ...values) =>
  inPage(
    (frame, name, given) => frame.twingrid[name](...frame.JSON.parse(given)),
    method,
    JSON.stringify(values),
  );

/** Presses the button or tab of that name: in a dialog, if one is open. */
export const press = name =>
  until((frame, label) => {
    const within = frame.document.querySelector("dialog[open]") ?? frame.document;
    const found = [...within.querySelectorAll("button:enabled")].find(
      each => each.textContent.trim() === label,
    );
    return found && (found.click(), true);
  }, name);

/** Gives the text of what matches `selector`, once it holds `part`. */
export const shown = (selector, part = "") =>
  until(
    (frame, query, wanted) => {
      const said = frame.document.querySelector(query)?.innerText;
      return said?.includes(wanted) && said;
    },
    selector,
    part,
  );
