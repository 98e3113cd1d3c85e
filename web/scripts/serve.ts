// A static server on loopback, for trying the site and for its tests. It sends no special headers.
import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import { extname, join, posix } from "node:path";

const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".jpg": "image/jpeg",
  ".js": "text/javascript",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".tg": "text/plain; charset=utf-8",
  ".txt": "text/plain; charset=utf-8",
  ".wasm": "application/wasm",
  ".woff2": "font/woff2",
};

/** Serves each folder of `mounts` under its path, which ends in a slash. Port 0 takes a free one. */
export async function serve(mounts: Record<string, string>, port: number): Promise<Server> {
  async function find(url: string): Promise<{ body: Buffer; type: string }> {
    const path = posix.normalize(decodeURIComponent(new URL(url, "http://localhost").pathname));
    const mount = Object.entries(mounts).find(([prefix]) => path.startsWith(prefix));
    if (!mount) throw new Error("not found");
    const file = join(mount[1], path.slice(mount[0].length), path.endsWith("/") ? "index.html" : "");
    return { body: await readFile(file), type: TYPES[extname(file)] ?? "application/octet-stream" };
  }

  const server = createServer((request, response) => {
    find(request.url ?? "/").then(
      ({ body, type }) => response.writeHead(200, { "Content-Type": type }).end(body),
      () => response.writeHead(404, { "Content-Type": "text/plain" }).end("Not found\n"),
    );
  });
  await new Promise<void>((resolve, reject) =>
    server.once("error", reject).listen(port, "127.0.0.1", resolve),
  );
  return server;
}
