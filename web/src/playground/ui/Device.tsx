// The capability probe, and a report fit to paste into a bug report.
import { signal } from "@preact/signals";
import { ListChecks } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { messageOf } from "../../engine/error.js";
import { Checker } from "../checks/checker.js";
import type { Probe } from "../checks/messages.js";
import { simulation } from "../state.js";
import { Button, CopyButton } from "./parts.js";

type Line = Probe["stages"][number];

const SELF_TEST = { size: "45x31", steps: 9 };

const probe = signal<Probe | null>(null);
const failure = signal("");
const modelLines = signal<Line[]>([]);
const busy = signal(false);

async function withChecker(task: (checker: Checker) => Promise<void>): Promise<void> {
  const checker = new Checker();
  busy.value = true;
  failure.value = "";
  await task(checker).catch((error: unknown) => (failure.value = messageOf(error)));
  checker.stop();
  busy.value = false;
}

async function runProbe(checker: Checker): Promise<void> {
  const whyNot = await simulation.run(player => player.whyNoDevice);
  if (whyNot) throw new Error(whyNot);
  probe.value = await checker.probe();
}

async function testModels(checker: Checker): Promise<void> {
  modelLines.value = [];
  for (const name of await simulation.models()) {
    const source = await simulation.run(player => player.engine.text("tg_web_shipped_source", name));
    const job = {
      source,
      options: { size: SELF_TEST.size },
      steps: SELF_TEST.steps,
      tolerance: 0,
      lockStep: false,
    };
    const { hash, report } = await checker
      .verify(job)
      .catch((error: unknown) => ({ hash: "", report: messageOf(error) }));
    const line: Line = {
      name,
      result: hash ? "pass" : "fail",
      detail: hash || (report?.split("\n")[0] ?? ""),
    };
    modelLines.value = [...modelLines.value, line];
  }
}

function reportText(): string {
  const found = probe.value;
  const lines = (list: Line[]): string[] =>
    list.map(each => `${each.result.padEnd(9)}${each.name}: ${each.detail}`);
  return [
    `browser: ${navigator.userAgent}`,
    ...(failure.value ? [`failure: ${failure.value}`] : []),
    ...(found ? [`twingrid: ${found.twingrid}`, `device: ${found.device}`, `version: ${found.version}`] : []),
    ...(found
      ? [`limits: textures ${found.textureSize}, draw buffers ${found.drawBuffers}`, ...lines(found.stages)]
      : []),
    ...(modelLines.value.length ? [`models, ${SELF_TEST.steps} steps at ${SELF_TEST.size}:`] : []),
    ...lines(modelLines.value),
  ].join("\n");
}

function Lines({ lines }: { lines: Line[] }): JSX.Element {
  return (
    <ul class="stages">
      {lines.map(({ name, result, detail }) => (
        <li key={name} data-result={result}>
          <b>{name}</b>
          <span class="result">{result}</span>
          <span>{detail}</span>
        </li>
      ))}
    </ul>
  );
}

export function DeviceTab(): JSX.Element {
  useEffect(() => void (probe.value || busy.value || withChecker(runProbe)), []);
  const found = probe.value;
  return (
    <div class="form">
      <p class="lead">
        The probe takes no extension on trust. It draws known values, reads them back, and tries the cases in
        which GPUs round differently.
      </p>
      <div role="status">
        <h2>
          {found
            ? `This device is ${found.exact ? "exact" : "not exact"}`
            : busy.value
              ? "Probing…"
              : "No device"}
        </h2>
        {found && <p class="fine">{found.device}</p>}
        {failure.value && <p class="problem">{failure.value}.</p>}
      </div>
      <div class="row">
        <CopyButton label="Copy the report" text={reportText()} />
        <Button
          label="Test every model"
          icon={ListChecks}
          disabled={busy.value || !found}
          onClick={() => withChecker(testModels)}
        />
      </div>
      <Lines lines={[...(found?.stages ?? []), ...modelLines.value]} />
    </div>
  );
}
