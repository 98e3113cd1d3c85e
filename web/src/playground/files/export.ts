// Taking results away: the source, the project, a picture, a field and a video.
import { signal } from "@preact/signals";
import { Out } from "../../engine/wasm.js";
import { snapshot } from "../document.js";
import { projectToJson } from "../project.js";
import { canvas, remark, simulation, source, toast, withRun } from "../state.js";
import { extensionOf } from "../shader.js";
import { download } from "./download.js";

const NPY_HEADER_BYTES = 128;
const VIDEO_TYPES = ["video/mp4;codecs=avc1", "video/webm;codecs=vp9", "video/webm", "video/mp4"];

export const recorder = signal<MediaRecorder | null>(null);

export function exportSource(): void {
  download(extensionOf(source.value), "text/plain", source.value);
}

export async function exportProject(): Promise<void> {
  const { project, whyNoState } = await snapshot();
  download(".twingrid.json", "application/json", projectToJson(project));
  if (whyNoState)
    remark.value = {
      tone: "bad",
      text: `The file holds step ${project.state?.steps ?? 0}, since ${whyNoState}.`,
    };
}

export async function exportPicture(): Promise<void> {
  const picture = await withRun(player => {
    player.draw(true); // a WebGL canvas keeps its pixels only until the task ends
    return new Promise<Blob | null>(resolve => canvas.toBlob(resolve));
  });
  if (!picture) throw new Error("the browser could not make a PNG");
  download(".png", "image/png", picture);
}

export function exportField(field: string): Promise<void> {
  return withRun(player => {
    const { width, height, depth = 0 } = player.size(field);
    const header = new Uint8Array(NPY_HEADER_BYTES);
    player.engine.get("tg_npy_header", new Out(header), width, height, depth);
    download(`-${field}.npy`, "application/octet-stream", header, player.read(field));
  });
}

// WebKitGTK claims to record even where its GStreamer cannot.
const whyEmpty = (milliseconds: number): string =>
  milliseconds < 1500
    ? "The recording has no frames. Let it run for a little longer."
    : "This browser cannot record video: its recorder gave no frames.";

export async function toggleRecording(): Promise<void> {
  if (recorder.value) return recorder.value.stop();
  await withRun(() => undefined);
  const mimeType =
    typeof MediaRecorder === "function" && VIDEO_TYPES.find(type => MediaRecorder.isTypeSupported(type));
  if (!mimeType) throw new Error("this browser cannot record video");
  const stream = canvas.captureStream();
  const made = new MediaRecorder(stream, { mimeType, videoBitsPerSecond: 16e6 });
  const parts: Blob[] = [];
  const began = performance.now();
  // A hidden tab draws nothing, which would leave a frozen stretch in the video.
  const followTab = (): void => (document.hidden ? made.pause() : made.resume());
  made.ondataavailable = event => parts.push(event.data);
  made.onstop = () => {
    document.removeEventListener("visibilitychange", followTab);
    for (const track of stream.getTracks()) track.stop();
    recorder.value = null;
    if (parts.some(part => part.size > 0))
      download(mimeType.includes("mp4") ? ".mp4" : ".webm", mimeType, ...parts);
    else toast.value = { tone: "bad", text: whyEmpty(performance.now() - began) };
  };
  made.start(1000);
  document.addEventListener("visibilitychange", followTab);
  recorder.value = made;
  await simulation.play();
}
