// Serves dist/ to this machine. esbuild's command would do, but it stops when it has no standard input.

import { fileURLToPath } from "node:url";
import { context } from "esbuild";

const servedir = fileURLToPath(new URL("dist", import.meta.url));
try {
  const { port } = await (await context({})).serve({ servedir, host: "127.0.0.1", port: Number(process.argv[2]) });
  console.log(`Open http://127.0.0.1:${port}/, and press Ctrl-C to stop`);
} catch (error) {
  console.error(`error: could not serve on port ${process.argv[2]}: ${error.message}`);
  process.exit(2);
}
