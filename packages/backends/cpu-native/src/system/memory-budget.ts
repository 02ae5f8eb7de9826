// Linux and macOS grant more memory than they have, and kill the process that then touches it. So a mapping is
// first weighed against the memory that is left, less what earlier mappings have yet to touch. Windows refuses by itself.

import { totalmem } from "node:os";
import { fieldOf, memoryHeadroom, readText } from "./cgroup.js";
import { isWindows, system } from "./library.js";
import { PAGE_BYTES } from "./pages.js";

const MIB = 2 ** 20;
/** Left for the rest of the process. */
const MARGIN_BYTES = 32 * MIB;
/** Asking the system takes longer than mapping, so one answer serves for this much. */
const MAX_CREDIT_BYTES = 16 * MIB;

export interface MemoryBudget {
  /** The size that may be mapped now. The figure is exact only where it is below `wantedBytes`. */
  availableBytes(wantedBytes: number): number;
  add(address: number, sizeBytes: number): void;
  remove(address: number): void;
}

function linuxBudget(): MemoryBudget {
  const mincore = system.bind("mincore", "int", "size_t", "size_t", "void *");
  const groupHeadroom = memoryHeadroom();
  /** The mappings that are not known to be wholly resident, with their sizes. */
  const unsettled = new Map<number, number>();
  let unsettledBytes = 0;
  let creditBytes = 0;

  function freeBytes(): number {
    const text = readText("/proc/meminfo");
    const systemBytes = 1024 * (fieldOf(text, "MemAvailable") + fieldOf(text, "SwapFree")) || totalmem();
    return Math.min(systemBytes, groupHeadroom()) - MARGIN_BYTES;
  }

  function remove(address: number): void {
    unsettledBytes -= unsettled.get(address) ?? 0;
    unsettled.delete(address);
  }

  function untouchedBytes(): number {
    let total = 0;
    for (const [address, sizeBytes] of unsettled) {
      const flags = new Uint8Array(Math.ceil(sizeBytes / PAGE_BYTES));
      let untouched = flags.length;
      if (mincore(address, sizeBytes, flags) === 0) for (const flag of flags) untouched -= flag & 1;
      if (untouched === 0) remove(address);
      total += untouched * PAGE_BYTES;
    }
    return total;
  }

  return {
    availableBytes(wantedBytes) {
      if (wantedBytes <= creditBytes) return creditBytes;
      let available = freeBytes() - unsettledBytes;
      // A page that is touched between the two readings counts twice in this order, and in the other not at all.
      if (available < wantedBytes) available = -untouchedBytes() + freeBytes();
      creditBytes = Math.min(available, MAX_CREDIT_BYTES);
      return Math.max(0, available);
    },
    add(address, sizeBytes) {
      unsettled.set(address, sizeBytes);
      unsettledBytes += sizeBytes;
      creditBytes -= sizeBytes;
    },
    remove,
  };
}

function fixedBudget(limitBytes: number): MemoryBudget {
  const sizes = new Map<number, number>();
  let leftBytes = limitBytes;
  return {
    availableBytes: () => leftBytes,
    add(address, sizeBytes) {
      sizes.set(address, sizeBytes);
      leftBytes -= sizeBytes;
    },
    remove(address) {
      leftBytes += sizes.get(address) ?? 0;
      sizes.delete(address);
    },
  };
}

/** All devices of a JavaScript thread share it. */
export const memoryBudget =
  process.platform === "linux" ? linuxBudget() : fixedBudget(isWindows ? Infinity : totalmem());
