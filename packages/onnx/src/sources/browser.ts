// What a path means where there is no file system. In Node, `#paths` leads to node/paths.ts instead.

import { openUrl } from "./download.js";
import { unreadable, type OpenPath } from "./source.js";

/** As `fetch` would take it: relative to the page, or to a worker's script. */
export const openPath: OpenPath = async (path, enoughBytes) => {
  const { document, location } = globalThis as {
    document?: { baseURI: string };
    location?: { href: string };
  };
  const base = document?.baseURI ?? location?.href;
  if (!URL.canParse(String(path), base)) throw unreadable(String(path), "it is not a URL");
  return openUrl(new URL(path, base), enoughBytes);
};
