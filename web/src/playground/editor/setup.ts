// The CodeMirror extensions of the page's editors.
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { shader } from "@codemirror/legacy-modes/mode/clike";
import type { Diagnostic } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import type { TwingridError } from "../../engine/error.js";
import type { Description } from "../../engine/types.js";
import { complete, highlighting, modelLanguage, type Word } from "./language.js";

const theme = EditorView.theme(
  {
    "&": { height: "100%", fontSize: "var(--code-size)", color: "#dbe1ee" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
    ".cm-content": { padding: "12px 0" },
    ".cm-line": { padding: "0 12px 0 10px" },
    ".cm-gutters": { border: "none", background: "var(--panel)", color: "#7a859d", paddingLeft: "6px" },
    ".cm-activeLine": { background: "none" },
    "&.cm-focused .cm-activeLine": { background: "#ffffff08" },
    "&.cm-focused .cm-gutters": { boxShadow: "inset 2px 0 var(--accent)" },
    ".cm-cursor": { borderLeft: "2px solid var(--accent)" },
    "&.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": { background: "#2f4470" },
    ".cm-selectionMatch": { background: "#ffffff18" },
    ".cm-tooltip": { border: "1px solid var(--edge)", borderRadius: "8px", background: "var(--raised)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)", maxWidth: "min(440px, 90vw)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 8px" },
    ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "#1c4b48" },
    ".cm-completionDetail": { color: "var(--muted)", fontStyle: "normal" },
    ".cm-lintRange-error": { backgroundColor: "#ff5c5c30" },
    ".cm-panels": { background: "var(--raised)" },
  },
  { dark: true },
);

function common(label: string): Extension {
  return [
    theme,
    lineNumbers(),
    history(),
    drawSelection(),
    bracketMatching(),
    highlightActiveLine(),
    highlightSelectionMatches(),
    syntaxHighlighting(highlighting),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
  ];
}

/** Tab is left to move the focus, unless a completion is on offer. */
export function modelEditor(words: Word[], model: () => Description | null, run: () => void): Extension {
  const runKey = { key: "Mod-Enter", run: () => (run(), true) };
  return [
    keymap.of([runKey, { key: "Tab", run: acceptCompletion }, ...closeBracketsKeymap]),
    modelLanguage(words),
    closeBrackets(),
    autocompletion({ override: [context => complete(context, words, model())], icons: false }),
    common("The model's source"),
  ];
}

export function shaderEditor(label: string, readOnly: boolean): Extension {
  return [StreamLanguage.define(shader), EditorState.readOnly.of(readOnly), common(label)];
}

/** The message without its place and its excerpt, which an editor shows by itself. */
export function briefMessage(error: { line: number; message: string }): string {
  return error.line > 0
    ? (error.message.split("\n")[0] ?? "").replace(/^.*?:\d+:\d+: (error: |warning: )?/, "")
    : error.message;
}

export function diagnose(error: TwingridError, doc: Text): Diagnostic {
  const line = doc.line(Math.min(Math.max(error.line, 1), doc.lines));
  const upTo = (characters: number): number =>
    line.from + [...line.text].slice(0, characters).join("").length;
  const start = Math.max(error.column - 1, 0);
  return {
    from: upTo(start),
    to: upTo(start + Math.max(error.length, 1)),
    severity: "error",
    message: briefMessage(error),
  };
}
