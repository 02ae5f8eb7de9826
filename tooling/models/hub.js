// A stand-in for the Hugging Face hub on this machine, so that tests of downloading need no network.

import { once } from "node:events";
import { createReadStream, readdirSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { modelFolder } from "./files.js";

const LISTING = /^\/api\/models\/Xenova\/all-MiniLM-L6-v2\/tree\/\w+\/?(\?|$)/;
const FILE = /^\/Xenova\/all-MiniLM-L6-v2\/resolve\/\w+\/(.*)$/;

export async function serveHub() {
  const folder = modelFolder("minilm");
  const files = readdirSync(folder, { recursive: true })
    .filter((path) => statSync(join(folder, path)).isFile())
    .map((path) => ({ type: "file", path, oid: path, size: statSync(join(folder, path)).size }));
  const server = createServer(({ method, url }, response) => {
    response.setHeader("access-control-allow-origin", "*").setHeader("access-control-allow-headers", "*");
    const file = files.find(({ path }) => path === FILE.exec(url)?.[1]);
    if (method === "OPTIONS") response.end();
    else if (LISTING.test(url)) response.end(JSON.stringify(files));
    else if (file)
      createReadStream(join(folder, file.path)).pipe(response.setHeader("content-length", file.size));
    else response.writeHead(404).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}
