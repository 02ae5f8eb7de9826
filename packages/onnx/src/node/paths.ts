// Files on disk. They are read a range at a time, so a model's weights are never in memory twice.

import { closeSync, fstatSync, openSync, readSync, type Stats } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { quoted } from "../errors.js";
import { lazyBytes, type Bytes } from "../format/bytes.js";
import { unreadable, type OpenPath } from "../sources/source.js";

/** `readSync` takes less than 2 GiB. */
const MAX_READ_BYTES = 1 << 30;

const versionOf = ({ ino, size, mtimeMs }: Stats): string => `${ino} ${size} ${mtimeMs}`;

/** It opens the file each time, since a model may have more files than a process may keep open. */
function readRange(path: string, version: string, start: number, bytes: Uint8Array): Uint8Array {
  const descriptor = openSync(path, "r");
  try {
    let [done, count] = [0, 1];
    while (done < bytes.length && count > 0) {
      count = readSync(descriptor, bytes, done, Math.min(bytes.length - done, MAX_READ_BYTES), start + done);
      done += count;
    }
    if (done < bytes.length || versionOf(fstatSync(descriptor)) !== version)
      throw new Error("it changed while it was being read");
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}

async function openFile(path: string): Promise<Bytes> {
  const stats = await stat(path);
  if (stats.isDirectory()) throw new Error("it is a folder");
  if (!stats.isFile()) throw new Error("it is not a regular file");
  return lazyBytes(stats.size, (start, end, spare) => {
    try {
      return readRange(
        path,
        versionOf(stats),
        start,
        spare?.subarray(0, end - start) ?? new Uint8Array(end - start),
      );
    } catch (error) {
      throw unreadable(quoted(path), error);
    }
  });
}

function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}

async function naming<T>(path: string, open: () => Promise<T>): Promise<T> {
  try {
    return await open();
  } catch (error) {
    const isAbsent = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw unreadable(quoted(path), isAbsent ? "there is no such file" : error);
  }
}

export const openPath: OpenPath = (given) =>
  naming(String(given), async () => {
    const path = typeof given === "string" ? given : fileURLToPath(given);
    const [real, folder] = [await realpath(path), await realpath(dirname(path))];
    return {
      bytes: await openFile(real),
      openBeside: (location) =>
        naming(join(folder, location), async () => {
          const target = await realpath(join(folder, location));
          // In the Hugging Face cache, a model and its data are both links into one other folder.
          if (!isInside(folder, target) && dirname(target) !== dirname(real))
            throw new Error("it is a link that leads out of the model's folder");
          return openFile(target);
        }),
    };
  });
