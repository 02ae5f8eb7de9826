// What the operating system says of the processor.

import { availableParallelism, release } from "node:os";
import { cpuQuota } from "./cgroup.js";
import { system } from "./library.js";

/** The threads that can run at once, under the process's affinity and its container's quota. */
export function usableCores(): number {
  return Math.min(availableParallelism(), Math.ceil(cpuQuota()));
}

/** One of macOS's `hw.optional` flags. Elsewhere there are none. */
export function hasDarwinFeature(name: string): boolean {
  if (process.platform !== "darwin") return false;
  const sysctl = system.bind("sysctlbyname", "int", "void *", "void *", "void *", "size_t", "size_t");
  const [value, sizeBytes] = [new Int32Array(1), BigUint64Array.of(4n)];
  return sysctl(Buffer.from(`hw.optional.${name}\0`), value, sizeBytes, 0, 0) === 0 && value[0] !== 0;
}

export function isSystemAtLeast(major: number, minor: number): boolean {
  const [actualMajor = 0, actualMinor = 0] = release().split(".").map(Number);
  return actualMajor > major || (actualMajor === major && actualMinor >= minor);
}
