// Serves the built site on loopback, on the port given.
import type { AddressInfo } from "node:net";
import { SITE } from "./paths.js";
import { serve } from "./serve.js";

const port = Number(process.argv[2]);
try {
  const server = await serve({ "/": SITE }, port);
  console.log(
    `Serving build/web at http://127.0.0.1:${(server.address() as AddressInfo).port}/ (Ctrl-C stops it)`,
  );
} catch (error) {
  console.error(`tools/web: cannot serve on port ${port}: ${String(error)}. Choose another with --port.`);
  process.exit(2);
}
