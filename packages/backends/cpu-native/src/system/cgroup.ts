// The limits that Linux's control groups put on this process, in either version. A group's ancestors limit it too.

import { readFileSync } from "node:fs";
import { posix } from "node:path";

/** Gives the empty string for a file that cannot be read. */
export type ReadText = (path: string) => string;

export const readText: ReadText = (path) => {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
};

/** The number after `name` at the start of a line, or 0. */
export function fieldOf(text: string, name: string): number {
  return Number(new RegExp(`^${name}:? +(\\d+)`, "m").exec(text)?.[1] ?? 0);
}

/** Version 1 writes "no limit" as -1 or as nearly 2^63, and version 2 as "max". */
function limitOf(text: string): number {
  const value = Number.parseInt(text, 10);
  return value > 0 && value < 2 ** 62 ? value : Infinity;
}

/** The folders of the process's group and of its visible ancestors, in each hierarchy that may hold the controller. */
function groupFolders(controller: string, read: ReadText): string[] {
  const groups = [...read("/proc/self/cgroup").matchAll(/^\d+:([^:\n]*):(.*)$/gm)];
  const mounts = read("/proc/self/mountinfo").matchAll(
    /^(?:\S+ ){3}(\S+) (\S+) .* - (cgroup2?) \S+ (\S+)$/gm,
  );
  return [...mounts].flatMap(([, root = "", mountPoint = "", type, options = ""]) => {
    const isUnified = type === "cgroup2";
    if (!isUnified && !options.split(",").includes(controller)) return [];
    const path = groups.find(([, names = ""]) => names.split(",").includes(isUnified ? "" : controller))?.[2];
    if (path === undefined) return [];
    const names = posix.relative(root, path).split("/").filter(Boolean);
    if (names.includes("..")) return [mountPoint];
    return [mountPoint, ...names.map((_, at) => posix.join(mountPoint, ...names.slice(0, at + 1)))];
  });
}

/** The processor time that the process may use, in cores. */
export function cpuQuota(read = readText): number {
  const quotas = groupFolders("cpu", read).map((folder) => {
    const [quota = "", period] = (
      read(`${folder}/cpu.max`) ||
      `${read(`${folder}/cpu.cfs_quota_us`)} ${read(`${folder}/cpu.cfs_period_us`)}`
    ).split(" ");
    return limitOf(quota) / (Number(period) || 1);
  });
  return Math.min(...quotas);
}

const MEMORY_FILES = [
  { limit: "memory.max", usage: "memory.current", prefix: "" },
  { limit: "memory.limit_in_bytes", usage: "memory.usage_in_bytes", prefix: "total_" },
];

/** Gives a function for the bytes that the process may still touch. The file cache counts as free, and swap does not. */
export function memoryHeadroom(read = readText): () => number {
  const groups = groupFolders("memory", read).flatMap((folder) =>
    MEMORY_FILES.filter(({ limit }) => read(`${folder}/${limit}`) !== "").map((files) => ({
      folder,
      ...files,
    })),
  );
  return () =>
    Math.min(
      ...groups.map(({ folder, limit, usage, prefix }) => {
        const limitBytes = limitOf(read(`${folder}/${limit}`));
        if (limitBytes === Infinity) return Infinity;
        const statistics = read(`${folder}/memory.stat`);
        const cacheBytes =
          fieldOf(statistics, `${prefix}active_file`) + fieldOf(statistics, `${prefix}inactive_file`);
        return limitBytes - Number(read(`${folder}/${usage}`)) + cacheBytes;
      }),
    );
}
