// Operations on the whole directory. None of them counts as a use of an entry.

import { describeEntry, type Entry } from "./entry.js";
import { type OwnFile, readEntry, remove, scan } from "./files.js";
import type { FileStore } from "./store.js";
import type { ClearReport, EntryFault, ListedEntry, VerifyReport } from "./types.js";

async function ownFiles(store: FileStore): Promise<OwnFile[]> {
  await store.flush();
  return (await store.whyUnusable()) === undefined ? scan(store.settings.directory) : [];
}

/** Reads one entry at a time, least recently used first. */
export async function* readAll(
  store: FileStore,
): AsyncGenerator<{ file: OwnFile; entry: Entry | EntryFault }> {
  for (const file of await ownFiles(store)) {
    if (file.role === "partial") continue;
    const entry = file.role === "other" ? "not-a-file" : await readEntry(store.settings.directory, file.id);
    if (entry !== "absent") yield { file, entry };
  }
}

export async function list(store: FileStore): Promise<ListedEntry[]> {
  const listed: ListedEntry[] = [];
  for await (const { file, entry } of readAll(store)) {
    if (typeof entry === "string") continue;
    listed.push({ ...describeEntry(entry, store.settings.generation), lastUsed: new Date(file.lastUsedMs) });
  }
  return listed.reverse();
}

export async function verify(store: FileStore): Promise<VerifyReport> {
  const faults: VerifyReport["faults"][number][] = [];
  let soundCount = 0;
  for await (const { file, entry } of readAll(store)) {
    if (typeof entry === "string") faults.push({ path: file.path, fault: entry });
    else soundCount += 1;
  }
  return { soundCount, faults };
}

export async function clear(store: FileStore): Promise<ClearReport> {
  const report = { removedCount: 0, removedBytes: 0, failedCount: 0 };
  for (const { role, path, sizeBytes } of await ownFiles(store)) {
    if (role === "other") continue;
    if (await remove(path)) {
      report.removedCount += 1;
      report.removedBytes += sizeBytes;
    } else {
      report.failedCount += 1;
    }
  }
  return report;
}
