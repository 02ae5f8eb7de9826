// A bundle is a frame whose body is whole entries, end to end, and whose header gives their sizes.

import { constants } from "node:fs";
import { open, stat } from "node:fs/promises";
import { decodeEntry, describeEntry, encodeEntry, type Entry } from "./entry.js";
import { BundleError, type BundleErrorCode, errorMessage } from "./errors.js";
import { readEntry, writeAtomically } from "./files.js";
import {
  checkPrefix,
  decodeFrame,
  encodeFrame,
  type FrameFault,
  MAX_FRAME_BYTES,
  PREFIX_BYTES,
} from "./frame.js";
import { readAll } from "./maintenance.js";
import { cacheOffError } from "./off.js";
import type { FileStore } from "./store.js";
import type { EntryInfo, ExportReport, ImportReport } from "./types.js";

const FAULTS: Record<FrameFault, readonly [BundleErrorCode, string]> = {
  "wrong-magic": ["not-a-bundle", "it is not a cache bundle"],
  "unknown-version": ["unknown-version", "its format is unknown to this release; a newer one may read it"],
  truncated: ["damaged", "it is truncated; copy or export it again"],
  damaged: ["damaged", "it is damaged; copy or export it again"],
};

function refuse(fault: FrameFault): never {
  throw new BundleError(...FAULTS[fault]);
}

function checkSize(sizeBytes: number, limitBytes: number, limitName: string): void {
  if (sizeBytes <= limitBytes) return;
  throw new BundleError("too-large", `its ${sizeBytes} bytes exceed ${limitName} of ${limitBytes} bytes`);
}

/** Runs `action` on a usable cache, and puts `what` in front of whatever goes wrong. */
async function attempt<T>(store: FileStore, what: string, action: () => Promise<T>): Promise<T> {
  const refusal = await store.whyUnusable();
  if (refusal !== undefined) throw cacheOffError(refusal);
  try {
    return await action();
  } catch (cause) {
    const code = cause instanceof BundleError ? cause.code : "io";
    throw new BundleError(code, `Cannot ${what}: ${errorMessage(cause)}`, { cause });
  }
}

export function exportBundle(store: FileStore, path: string): Promise<ExportReport> {
  const { generation } = store.settings;
  return attempt(store, `export to ${JSON.stringify(path)}`, async () => {
    // The rename would put a file in the place of a device or a pipe.
    if ((await stat(path).catch(() => undefined))?.isFile() === false) {
      throw new BundleError("io", "it is not a regular file");
    }
    const frames: Uint8Array[] = [];
    const exported: EntryInfo[] = [];
    const omitted: EntryInfo[] = [];
    let totalBytes = 0;
    for await (const { entry } of readAll(store)) {
      if (typeof entry === "string") continue;
      const info = describeEntry(entry, generation);
      if (info.machineLocal || info.stale) {
        omitted.push(info);
        continue;
      }
      totalBytes += info.sizeBytes;
      checkSize(totalBytes, MAX_FRAME_BYTES, "a bundle's limit");
      exported.push(info);
      frames.push(entry.frame);
    }
    const bundle = encodeFrame("SBCB", { generation, sizes: frames.map(({ length }) => length) }, frames);
    checkSize(bundle.length, MAX_FRAME_BYTES, "a bundle's limit");
    await writeAtomically(path, bundle, 0o644);
    return { exported, omitted, sizeBytes: bundle.length };
  });
}

/** A file of the wrong sort or size is refused on its first bytes. */
async function readBundleFile(path: string, maxBytes: number): Promise<Buffer> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new BundleError("not-a-bundle", "it is not a regular file");
    if (stats.size === 0) throw new BundleError("not-a-bundle", "it is empty");
    const { buffer, bytesRead } = await file.read(Buffer.alloc(PREFIX_BYTES), 0, PREFIX_BYTES, 0);
    const fault = checkPrefix("SBCB", buffer.subarray(0, bytesRead), stats.size);
    if (fault) refuse(fault);
    checkSize(stats.size, MAX_FRAME_BYTES, "a bundle's limit");
    // The header is left out, so that a full cache's bundle fits another cache with the same bound.
    const headerBytes = buffer.readUInt32LE(8);
    checkSize(Math.max(headerBytes, stats.size - PREFIX_BYTES - headerBytes), maxBytes, "the cache's bound");
    return await file.readFile();
  } finally {
    await file.close();
  }
}

function decodeBundle(bundle: Buffer): { generation: string; entries: Entry[] } {
  const frame = decodeFrame("SBCB", bundle);
  if (typeof frame === "string") refuse(frame);
  const { generation, sizes } = frame.header;
  if (typeof generation !== "string" || !Array.isArray(sizes)) refuse("damaged");
  let offset = 0;
  const entries = sizes.map((size: unknown) => {
    if (typeof size !== "number" || !Number.isInteger(size) || size <= 0) refuse("damaged");
    const entry = decodeEntry(frame.body.subarray(offset, offset + size));
    if (typeof entry === "string" || entry.header.machineLocal) refuse("damaged");
    offset += size;
    return entry;
  });
  if (offset !== frame.body.length) refuse("damaged");
  return { generation, entries };
}

export function importBundle(store: FileStore, path: string): Promise<ImportReport> {
  const { directory, generation, maxBytes } = store.settings;
  return attempt(store, `import ${JSON.stringify(path)}`, async () => {
    const bundle = decodeBundle(await readBundleFile(path, maxBytes));
    const imported: EntryInfo[] = [];
    const present: EntryInfo[] = [];
    const stale: EntryInfo[] = [];
    await store.flush();
    for (const entry of bundle.entries) {
      if (entry.header.generation !== generation) {
        stale.push(describeEntry(entry, generation));
        continue;
      }
      const existing = await readEntry(directory, entry.header.id);
      if (typeof existing !== "string") {
        present.push(describeEntry(existing, generation));
        continue;
      }
      const header = { ...entry.header, imported: true };
      const frame = encodeEntry(header, entry.bytes);
      if ((await store.save(header.id, frame)) === "off")
        throw cacheOffError((await store.whyUnusable()) ?? "");
      imported.push(describeEntry({ ...entry, header, frame }, generation));
    }
    return { generation: bundle.generation, imported, present, stale };
  });
}
