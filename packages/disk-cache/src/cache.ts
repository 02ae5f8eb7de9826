import { resolve } from "node:path";
import { exportBundle, importBundle } from "./bundle.js";
import { createReporter } from "./events.js";
import { keyDigest } from "./key.js";
import { clear, list, verify } from "./maintenance.js";
import { createOffCache } from "./off.js";
import { createRequests } from "./requests.js";
import { createFileStore } from "./store.js";
import type { DiskCache, DiskCacheOptions } from "./types.js";

const DEFAULT_MAX_BYTES = 2 ** 30;

/** Touches no file until the cache is first used. */
export function createDiskCache(options: DiskCacheOptions): DiskCache {
  const { enabled = true, generation = "", maxBytes = DEFAULT_MAX_BYTES, ignoreImported = false } = options;
  if (!(maxBytes >= 0)) throw new RangeError(`maxBytes must be zero or more, not ${maxBytes}`);
  if (!enabled || !options.directory) {
    const reason = enabled ? "no directory is set for it" : "it was turned off";
    return createOffCache(options, reason, (key) => keyDigest(key, generation));
  }

  const directory = resolve(options.directory);
  const reporter = createReporter(options);
  const store = createFileStore({ directory, generation, maxBytes, ignoreImported }, reporter);
  return {
    ...createRequests(store, reporter),
    flush: () => store.flush(),
    async status() {
      const reason = await store.whyUnusable();
      return reason === undefined ? { state: "on", directory, maxBytes } : { state: "off", reason };
    },
    list: () => list(store),
    verify: () => verify(store),
    clear: () => clear(store),
    exportBundle: (path) => exportBundle(store, path),
    importBundle: (path) => importBundle(store, path),
  };
}
