import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const WEB = join(ROOT, "web");
export const ENGINE = join(ROOT, "build", "web-engine");
export const SITE = join(ROOT, "build", "web");
export const PACKAGE = join(ROOT, "build", "web-package");
