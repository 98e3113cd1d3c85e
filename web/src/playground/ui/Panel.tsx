// The tabs beside the picture.
import type { JSX } from "preact";
import { outcome } from "../checks/verification.js";
import { problem, tab, type Tab } from "../state.js";
import { GlslTab, ModelTab } from "./Code.js";
import { DataTab } from "./Data.js";
import { DeviceTab } from "./Device.js";
import { VerifyTab } from "./Verify.js";

const TABS: { id: Tab; label: string; Body: () => JSX.Element }[] = [
  { id: "model", label: "Model", Body: ModelTab },
  { id: "glsl", label: "GLSL", Body: GlslTab },
  { id: "verify", label: "Verify", Body: VerifyTab },
  { id: "data", label: "Data", Body: DataTab },
  { id: "device", label: "Device", Body: DeviceTab },
];

function onArrow(event: KeyboardEvent): void {
  const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const next = move && TABS.at((TABS.findIndex(each => each.id === tab.value) + move) % TABS.length);
  if (!next) return;
  tab.value = next.id;
  document.getElementById(`tab-${next.id}`)?.focus();
}

export function Panel(): JSX.Element {
  const marks: Partial<Record<Tab, string>> = {
    model: problem.value ? "failed" : "",
    verify: outcome.value.state,
  };
  return (
    <section class="panel" aria-label="Tools">
      <div role="tablist" aria-label="Tools" onKeyDown={onArrow}>
        {TABS.map(({ id, label }) => (
          <button
            key={id}
            type="button"
            role="tab"
            id={`tab-${id}`}
            aria-controls={`panel-${id}`}
            aria-selected={tab.value === id}
            tabIndex={tab.value === id ? 0 : -1}
            data-mark={marks[id]}
            onClick={() => (tab.value = id)}
          >
            {label}
          </button>
        ))}
      </div>
      {TABS.map(({ id, Body }) => (
        <div
          key={id}
          role="tabpanel"
          id={`panel-${id}`}
          aria-labelledby={`tab-${id}`}
          hidden={tab.value !== id}
        >
          {/* The editor stays, to keep its undo history. */}
          {(tab.value === id || id === "model") && <Body />}
        </div>
      ))}
    </section>
  );
}
