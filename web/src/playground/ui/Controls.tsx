// Presets, sliders, brushes and keys, all made from the model's own declarations.
import { Hand } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import type { Description, Parameter, Status } from "../../engine/types.js";
import { pressModelKey } from "../keys.js";
import { parseNumber, rounded } from "../numbers.js";
import { attempt, description, simulation, stalled, status } from "../state.js";
import { readouts } from "../watch.js";
import { Button, commit, Select, useShown } from "./parts.js";

const SLIDER_STEPS = 1000;
const spaced = (name: string): string => name.replaceAll("_", " ");

function Slider({ parameter, value }: { parameter: Parameter; value: number }): JSX.Element {
  const { name, help, low = 0, high = 0, choices } = parameter;
  const box = useShown(value);
  const failure = `Could not set ${name}`;
  const set = (to: number): Promise<void> => simulation.set(name, to);
  if (choices?.length) {
    const choose = (word: string): Promise<void> => set(choices.indexOf(word));
    return (
      <Select
        class="param"
        label={spaced(name)}
        value={choices[value] ?? ""}
        options={choices}
        onChange={choose}
      />
    );
  }
  const slide = ({ currentTarget }: { currentTarget: HTMLInputElement }): void =>
    commit(currentTarget, value, failure, text => set(Number(rounded(Number(text)))));
  return (
    <div class="param" title={help || name}>
      <label>
        <span>{spaced(name)}</span>
        <input
          type="text"
          autocomplete="off"
          ref={box}
          onChange={event =>
            commit(event.currentTarget, value, failure, text => set(parseNumber("it", text)))
          }
        />
      </label>
      {high > low && (
        <input
          type="range"
          aria-label={`${spaced(name)} slider`}
          aria-description={help}
          min={low}
          max={high}
          step={rounded((high - low) / SLIDER_STEPS)}
          value={value}
          style={{ "--filled": `${(100 * (value - low)) / (high - low)}%` }}
          onInput={parameter.sizes_grid ? undefined : slide}
          onChange={parameter.sizes_grid ? slide : undefined}
        />
      )}
    </div>
  );
}

function Row({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="chips" role="group" aria-label={label}>
      <span aria-hidden="true">{label}</span>
      {children}
    </div>
  );
}

interface Running {
  model: Description;
  now: Status;
}

function Presets({ model, now }: Running): JSX.Element {
  return (
    <Row label="Presets">
      {model.presets.map(({ name, help, values }) => (
        <Button
          key={name}
          label={spaced(name)}
          title={help}
          class="chip"
          pressed={Object.entries(values).every(([param, value]) => now.params[param] === value)}
          onClick={() => simulation.preset(name)}
        />
      ))}
    </Row>
  );
}

function Brushes({ model, now }: Running): JSX.Element {
  const choose = (index: number) => () =>
    simulation.run(player => {
      player.chooseBrush(index);
      simulation.changed("change");
    });
  return (
    <Row label="Drag to">
      {model.brushes.map(({ name, help }, i) => (
        <Button
          key={name}
          label={spaced(name)}
          title={help}
          class="chip"
          pressed={now.brush === i}
          onClick={choose(i)}
        />
      ))}
      <Button label="move the camera" icon={Hand} class="chip" pressed={now.brush < 0} onClick={choose(-1)} />
    </Row>
  );
}

function Keys({ model }: { model: Description }): JSX.Element {
  return (
    <Row label="Keys">
      {model.keys.map(({ name, help }) => (
        <button
          key={name}
          type="button"
          class="button chip key"
          onClick={() => attempt(`Key ${name} failed`, () => pressModelKey(name))}
        >
          <kbd>{name}</kbd> {help}
        </button>
      ))}
    </Row>
  );
}

function Readouts(): JSX.Element {
  return (
    <dl class="readouts">
      {readouts.value.map(({ name, help, value }) => (
        <div key={name} title={help}>
          <dt>{spaced(name)}</dt>
          <dd>{rounded(value)}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Controls(): JSX.Element {
  const [model, now] = [description.value, status.value];
  if (!model || !now || stalled.value) return <section class="controls" aria-label="Controls" />;
  const views = new Set([...model.views, ...model.fields].map(each => each.name));
  return (
    <section class="controls" aria-label="Controls">
      <div class="about">
        <p>{model.about}</p>
        <Select
          label="Show"
          class="inline"
          value={now.view}
          options={[...views]}
          onChange={name => simulation.show(name)}
        />
      </div>
      {model.presets.length > 0 && <Presets model={model} now={now} />}
      {model.brushes.length > 0 && <Brushes model={model} now={now} />}
      <div class="params">
        {model.parameters.map(each => (
          <Slider key={each.name} parameter={each} value={now.params[each.name] ?? each.value} />
        ))}
      </div>
      {model.keys.length > 0 && <Keys model={model} />}
      <Readouts />
    </section>
  );
}
