// The model's editor, and the GLSL that the engine writes for it.
import { CircleCheck, CircleX, TriangleAlert, Undo2 } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { messageOf } from "../../engine/error.js";
import { edit, revert } from "../document.js";
import { languageWords } from "../editor/language.js";
import { briefMessage, modelEditor, shaderEditor } from "../editor/setup.js";
import { runFromStart } from "../keys.js";
import { attempt, description, documents, edited, problem, simulation, source, stalled } from "../state.js";
import { Editor } from "./Editor.js";
import { Button, CopyButton, Select } from "./parts.js";

function EditStatus(): JSX.Element {
  const error = problem.value;
  const warning = error ? undefined : description.value?.warnings[0];
  const Icon = error ? CircleX : warning ? TriangleAlert : CircleCheck;
  return (
    <div class={`edit-status ${error ? "bad" : warning ? "wary" : ""}`}>
      <Icon size={15} aria-hidden="true" />
      <p role="status">
        {error && `${error.line ? `Line ${error.line}: ` : ""}${briefMessage(error)}`}
        {error && !stalled.value && <small>The last good model is still running.</small>}
        {warning && `Line ${warning.line}: ${briefMessage(warning)}`}
        {!error && !warning && "Edits run as you type. Ctrl+Enter restarts."}
      </p>
      {edited.value && <Button label="Revert" icon={Undo2} class="quiet" onClick={revert} />}
    </div>
  );
}

export function ModelTab(): JSX.Element {
  const extension = useMemo(() => {
    const words = simulation.player ? languageWords(simulation.player) : [];
    return modelEditor(
      words,
      () => description.peek(),
      () => attempt("Restart failed", runFromStart),
    );
  }, [documents.value]);
  return (
    <>
      <Editor text={source.value} extension={extension} problem={problem.value} onChange={edit} />
      <EditStatus />
    </>
  );
}

/** The passes of the running model's step. */
export function usePasses(): string[] {
  const { player } = simulation;
  return useMemo(
    () => (player?.opened ? player.engine.list("tg_pass_name", player.part("model")) : []),
    [description.value],
  );
}

export function emitPass(pass: string): string {
  const { player } = simulation;
  if (!player?.opened) throw new Error("no model is running");
  return player.engine.text("tg_web_emit", player.session, pass);
}

export function GlslTab(): JSX.Element {
  const passes = usePasses();
  const [chosen, setChosen] = useState("");
  const pass = passes.includes(chosen) ? chosen : (passes[0] ?? "");
  const extension = useMemo(() => shaderEditor("The generated GLSL", true), []);
  const text = useMemo(() => {
    try {
      return emitPass(pass);
    } catch (error) {
      return `// ${messageOf(error)}`;
    }
  }, [pass, description.value]);
  return (
    <>
      <div class="bar">
        <Select label="Pass" class="inline" value={pass} options={passes} onChange={setChosen} />
        <CopyButton label="Copy" text={text} class="quiet" />
      </div>
      <Editor text={text} extension={extension} />
    </>
  );
}
