// Files that are read from.

import { open, stat } from "node:fs/promises";
import type { StoredBytes } from "../binary/source.js";
import type { Container } from "../container.js";
import { Refusal } from "../errors.js";

/** Refuses a folder, and a pipe, which opening would wait on. */
export async function sizeOfFile(file: string): Promise<number> {
  const stats = await stat(file);
  if (!stats.isFile()) throw new Refusal(stats.isDirectory() ? "this is a folder" : "not a regular file");
  return stats.size;
}

/** The file stays open until the container is closed, so every matrix comes from one version of it. */
export async function openBinary(
  file: string,
  parse: (stored: StoredBytes) => Promise<Container> | Container,
): Promise<Container> {
  const handle = await open(file);
  try {
    const container = await parse({
      sizeBytes: (await handle.stat()).size,
      async fillFrom(position, target) {
        for (let filled = 0; filled < target.length;) {
          const { bytesRead } = await handle.read(target, filled, target.length - filled, position + filled);
          if (bytesRead === 0) throw new Refusal("the file was truncated while it was being read");
          filled += bytesRead;
        }
      },
    });
    return { ...container, close: () => handle.close() };
  } catch (error) {
    await handle.close();
    throw error;
  }
}
