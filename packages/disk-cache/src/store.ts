// Reads and writes entries in one directory, which is checked on first use. Writes run one at a time.

import { prepareDirectory } from "./directory.js";
import { encodeEntry } from "./entry.js";
import { errorCode, errorMessage } from "./errors.js";
import type { Reporter } from "./events.js";
import { createEvictor } from "./eviction.js";
import { entryPath, markUsed, readEntry, writeAtomically } from "./files.js";
import { MAX_FRAME_BYTES } from "./frame.js";
import { keyDigest } from "./key.js";
import type { Store } from "./requests.js";
import type { SkipReason } from "./types.js";

export interface Settings {
  readonly directory: string;
  readonly generation: string;
  readonly maxBytes: number;
  readonly ignoreImported: boolean;
}

export interface FileStore extends Store {
  readonly settings: Settings;
  /** Why the directory cannot be used, if it cannot. */
  whyUnusable(): Promise<string | undefined>;
  /** Stores an encoded entry. Rejects with the file system's error. */
  save(id: string, frame: Uint8Array): Promise<"stored" | "off">;
  flush(): Promise<void>;
}

export function createFileStore(settings: Settings, reporter: Reporter): FileStore {
  const { directory, generation, maxBytes, ignoreImported } = settings;
  const evict = createEvictor(directory, maxBytes, reporter);
  const pendingWrites = new Map<string, Promise<unknown>>();
  let lastWrite: Promise<unknown> = Promise.resolve();
  let checked: Promise<string | undefined> | undefined;

  function whyUnusable(): Promise<string | undefined> {
    return (checked ??= prepareDirectory(directory).then((reason) => {
      if (reason !== undefined) reporter.warnOnce("directory", `The disk cache is off: ${reason}`);
      return reason;
    }));
  }

  async function saveNow(id: string, frame: Uint8Array, mayRetry: boolean): Promise<"stored" | "off"> {
    if ((await whyUnusable()) !== undefined) return "off";
    const path = entryPath(directory, id);
    try {
      await writeAtomically(path, frame, 0o600);
    } catch (error) {
      if (!mayRetry || errorCode(error) !== "ENOENT") throw error;
      // Someone cleared the cache, or deleted its directory, under a running program.
      checked = undefined;
      return saveNow(id, frame, false);
    }
    await markUsed(path);
    await evict(id, frame.length);
    return "stored";
  }

  /** `job` runs after all earlier writes, and before any later read of `id`. */
  function enqueue<T>(id: string, job: () => Promise<T>): Promise<T> {
    const result = lastWrite.then(job);
    const forget = (): void => {
      if (pendingWrites.get(id) === settled) pendingWrites.delete(id);
    };
    const settled: Promise<void> = result.then(forget, forget);
    pendingWrites.set(id, settled);
    lastWrite = settled;
    return result;
  }

  return {
    settings,
    scope: JSON.stringify([directory, ignoreImported]),
    whyUnusable,
    identify: (key) => keyDigest(key, generation),
    save: (id, frame) => enqueue(id, () => saveNow(id, frame, true)),

    async flush() {
      await lastWrite;
    },

    async read(id) {
      await pendingWrites.get(id);
      if ((await whyUnusable()) !== undefined) return "off";
      const entry = await readEntry(directory, id);
      if (typeof entry === "string") return entry;
      if (ignoreImported && entry.header.imported) return "imported";
      await markUsed(entryPath(directory, id));
      return entry.bytes;
    },

    async write(id, key, bytes) {
      const skip = (reason: SkipReason): false => {
        reporter.trace({ type: "skip", reason }, id, key);
        return false;
      };
      const sizeBytes = bytes.length;
      const limitBytes = Math.min(maxBytes, MAX_FRAME_BYTES);
      if (sizeBytes === 0) return skip("empty");
      if (sizeBytes > limitBytes) return skip("too-large");
      const { kind, label = "", machineLocal = false } = key;
      const frame = encodeEntry({ id, kind, label, generation, machineLocal, imported: false }, bytes);
      if (frame.length > limitBytes) return skip("too-large");

      return enqueue(id, async () => {
        try {
          if ((await saveNow(id, frame, true)) === "off") return skip("off");
        } catch (error) {
          reporter.warnOnce(
            "write",
            `The disk cache cannot write to ${JSON.stringify(directory)} (${errorMessage(error)}). ` +
              "Free some space or make it writable; until then, what is missing is built on every run.",
          );
          return skip("write-failed");
        }
        reporter.trace({ type: "store", sizeBytes }, id, key);
        return true;
      });
    },
  };
}
