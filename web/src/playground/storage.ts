// Saved projects, in the origin private file system, and unsaved edits, in local storage.
import { strFromU8, strToU8 } from "fflate";
import { projectFromJson, projectToJson, type Project } from "./project.js";

const FOLDER = "twingrid";
const DRAFT = "twingrid draft ";

// Hex, so that any name is a safe file name, even where letter case is ignored.
function fileName(name: string): string {
  return `${Array.from(strToU8(name), byte => byte.toString(16).padStart(2, "0")).join("")}.json`;
}

function projectName(file: string): string | undefined {
  const pairs = /^((?:[0-9a-f]{2})+)\.json$/.exec(file)?.[1]?.match(/../g);
  return pairs ? strFromU8(Uint8Array.from(pairs, pair => parseInt(pair, 16))) : undefined;
}

export function canSave(): boolean {
  return typeof FileSystemFileHandle === "function" && "createWritable" in FileSystemFileHandle.prototype;
}

async function folder(): Promise<FileSystemDirectoryHandle> {
  if (!canSave()) throw new Error("this browser gives the page no file storage; download the model instead");
  return (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER, { create: true });
}

/** The old file stays whole until the new one is complete. */
export async function saveProject(project: Project): Promise<void> {
  const file = await (await folder()).getFileHandle(fileName(project.name), { create: true });
  const stream = await file.createWritable();
  await stream.write(projectToJson(project));
  await stream.close();
}

export async function openProject(name: string): Promise<Project> {
  const file = await (await folder()).getFileHandle(fileName(name)).catch(() => {
    throw new Error(`nothing named "${name}" is saved in this browser`);
  });
  return projectFromJson(await (await file.getFile()).text());
}

export async function deleteProject(name: string): Promise<void> {
  await (await folder()).removeEntry(fileName(name));
}

export async function listProjects(): Promise<string[]> {
  const names: string[] = [];
  for await (const file of (await folder()).keys()) {
    const name = projectName(file);
    if (name !== undefined) names.push(name);
  }
  return names.sort((a, b) => a.localeCompare(b));
}

/** The edited source of the page at `fragment`, if there is one. */
export function readDraft(fragment: string): string | null {
  try {
    return localStorage.getItem(DRAFT + fragment);
  } catch {
    return null; // storage is blocked, so nothing was kept
  }
}

/** Null forgets the draft. Gives false where storage is blocked or full. */
export function writeDraft(fragment: string, source: string | null): boolean {
  try {
    if (source === null) localStorage.removeItem(DRAFT + fragment);
    else localStorage.setItem(DRAFT + fragment, source);
    return true;
  } catch {
    return false;
  }
}
