import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { TwingridError } from "../../engine/error.js";
import { diagnose } from "../editor/setup.js";

interface Props {
  text: string;
  /** A new value starts the editor afresh, with an empty undo history. */
  extension: Extension;
  problem?: TwingridError | null;
  onChange?: (text: string) => void;
}

export function Editor({ text, extension, problem, onChange }: Props): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);

  useLayoutEffect(() => {
    const listener = EditorView.updateListener.of(update => {
      if (update.docChanged) onChange?.(update.state.doc.toString());
    });
    const state = EditorState.create({ doc: text, extensions: [extension, listener] });
    const made = (view.current = new EditorView({ state, parent: box.current ?? undefined }));
    return () => made.destroy();
  }, [extension]);

  useLayoutEffect(() => {
    const state = view.current?.state;
    if (state && !state.doc.eq(state.toText(text)))
      view.current?.dispatch({ changes: { from: 0, to: state.doc.length, insert: text } });
  }, [text]);

  useLayoutEffect(() => {
    const state = view.current?.state;
    if (state)
      view.current?.dispatch(setDiagnostics(state, problem?.line ? [diagnose(problem, state.doc)] : []));
  }, [problem, extension]);

  return <div class="editor" ref={box} />;
}
