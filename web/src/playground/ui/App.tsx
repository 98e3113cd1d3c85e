import { Download, FolderOpen, LayoutGrid, Link, Save } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { chooseFile } from "../files/open.js";
import { dialog, edited, title, toast } from "../state.js";
import { Controls } from "./Controls.js";
import { SaveDialog, ShareDialog } from "./dialogs.js";
import { ExportDialog } from "./Export.js";
import { GalleryDialog, Rail } from "./Gallery.js";
import { Panel } from "./Panel.js";
import { Button, MessageBody } from "./parts.js";
import { Stage } from "./Stage.js";

const DIALOGS = { gallery: GalleryDialog, share: ShareDialog, save: SaveDialog, export: ExportDialog };

function Header(): JSX.Element {
  const opens = (name: keyof typeof DIALOGS) => () => (dialog.value = name);
  return (
    <header class="top">
      <a class="brand" href="./">
        <img src="icon.svg" alt="" width="24" height="24" />
        <span>twingrid</span>
      </a>
      <h1>{title.value || "Playground"}</h1>
      {edited.value && <span class="tag">edited</span>}
      <div class="actions">
        <Button label="Gallery" icon={LayoutGrid} class="quiet shrinks" onClick={opens("gallery")} />
        <Button
          label="Open"
          icon={FolderOpen}
          class="quiet shrinks"
          title="Open a model, a picture or an elevation file"
          onClick={chooseFile}
        />
        <Button label="Save" icon={Save} class="quiet shrinks" onClick={opens("save")} />
        <Button label="Export" icon={Download} class="quiet shrinks" onClick={opens("export")} />
        <Button label="Share" icon={Link} class="primary shrinks" onClick={opens("share")} />
      </div>
    </header>
  );
}

function Toast(): JSX.Element {
  const message = toast.value;
  const dismiss = (): void => void (toast.value = null);
  useEffect(() => {
    const timer = setTimeout(dismiss, message?.action || message?.tone ? 12_000 : 5000);
    return () => clearTimeout(timer);
  }, [message]);
  return (
    <div class="toasts" role="status">
      {message && (
        <div class={`toast ${message.tone ?? ""}`}>
          <MessageBody message={message} onAction={dismiss} />
        </div>
      )}
    </div>
  );
}

export function App(): JSX.Element {
  const Open = dialog.value && DIALOGS[dialog.value];
  return (
    <>
      <Header />
      <main>
        <Stage />
        <Rail />
        <Controls />
        <Panel />
      </main>
      <Toast />
      {Open && <Open />}
    </>
  );
}
