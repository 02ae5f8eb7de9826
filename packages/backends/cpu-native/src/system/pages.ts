// Pages of virtual memory. None is ever writable and executable at once.

import { getSystemErrorName } from "node:util";
import { errno, isWindows, memcpy, system, type NativeCall } from "./library.js";

interface Pages {
  /** Gives the address of zeroed, writable pages. Throws where the system refuses. */
  map(sizeBytes: number): number;
  unmap(address: number, sizeBytes: number): void;
  /** The call that `unmap` makes. */
  unmapCall(address: number, sizeBytes: number): NativeCall;
  makeExecutable(address: number, sizeBytes: number): void;
}

export const PAGE_BYTES = 4096;
export const HUGE_PAGE_BYTES = 2 * 2 ** 20;

export const roundUp = (value: number, unit: number): number => Math.ceil(value / unit) * unit;

function posixPages(): Pages {
  const [READ, WRITE, EXECUTE] = [1, 2, 4];
  const PRIVATE_ANONYMOUS = process.platform === "linux" ? 0x22 : 0x1002;
  const [MADV_DONTFORK, MADV_HUGEPAGE] = [10, 14];
  const mmap = system.bind("mmap", "intptr_t", "size_t", "size_t", "int", "int", "int", "int64_t");
  const munmap = system.bind("munmap", "int", "size_t", "size_t");
  const mprotect = system.bind("mprotect", "int", "size_t", "size_t", "int");
  const madvise = system.bind("madvise", "int", "size_t", "size_t", "int");
  const munmapAddress = system.addressOf("munmap");

  function check(call: string, result: number): number {
    if (result === -1) throw new Error(`${call} failed with ${getSystemErrorName(-errno())}`);
    return result;
  }
  const map = (sizeBytes: number): number =>
    check("mmap", mmap(0, sizeBytes, READ | WRITE, PRIVATE_ANONYMOUS, -1, 0));

  /** Linux gives a huge page only to an aligned range, so this maps more and cuts off both ends. */
  function mapHuge(sizeBytes: number): number {
    const start = map(sizeBytes + HUGE_PAGE_BYTES);
    const address = roundUp(start, HUGE_PAGE_BYTES);
    if (address > start) munmap(start, address - start);
    munmap(address + sizeBytes, start + HUGE_PAGE_BYTES - address);
    madvise(address, sizeBytes, MADV_HUGEPAGE);
    // Otherwise starting a child process would copy the page tables, and split the huge pages that threads then write.
    madvise(address, sizeBytes, MADV_DONTFORK);
    return address;
  }

  return {
    map: (sizeBytes) =>
      process.platform === "linux" && sizeBytes >= HUGE_PAGE_BYTES
        ? mapHuge(roundUp(sizeBytes, PAGE_BYTES))
        : map(sizeBytes),
    unmap: munmap,
    unmapCall: (address, sizeBytes) => ({ address: munmapAddress, arguments: [address, sizeBytes] }),
    makeExecutable: (address, sizeBytes) => check("mprotect", mprotect(address, sizeBytes, READ | EXECUTE)),
  };
}

function windowsPages(): Pages {
  const [COMMIT_AND_RESERVE, RELEASE] = [0x3000, 0x8000];
  const [READ_WRITE, EXECUTE_READ] = [0x04, 0x20];
  const CURRENT_PROCESS = -1;
  const allocate = system.bind("VirtualAlloc", "size_t", "size_t", "size_t", "uint32_t", "uint32_t");
  const free = system.bind("VirtualFree", "int", "size_t", "size_t", "uint32_t");
  const protect = system.bind("VirtualProtect", "int", "size_t", "size_t", "uint32_t", "void *");
  const flush = system.bind("FlushInstructionCache", "int", "intptr_t", "size_t", "size_t");
  const lastError = system.bind("GetLastError", "uint32_t");
  const freeAddress = system.addressOf("VirtualFree");

  function check(call: string, result: number): number {
    if (result === 0) throw new Error(`${call} failed with error ${lastError()}`);
    return result;
  }

  return {
    map: (sizeBytes) => check("VirtualAlloc", allocate(0, sizeBytes, COMMIT_AND_RESERVE, READ_WRITE)),
    unmap: (address) => free(address, 0, RELEASE),
    unmapCall: (address) => ({ address: freeAddress, arguments: [address, 0, RELEASE] }),
    makeExecutable(address, sizeBytes) {
      check("VirtualProtect", protect(address, sizeBytes, EXECUTE_READ, new Uint32Array(1)));
      flush(CURRENT_PROCESS, address, sizeBytes);
    },
  };
}

export const pages = isWindows ? windowsPages() : posixPages();

/** Gives the address of executable pages that hold the code. */
export function mapCode(code: Uint8Array): number {
  const address = pages.map(code.length);
  memcpy(address, code, code.length);
  try {
    pages.makeExecutable(address, code.length);
  } catch (error) {
    pages.unmap(address, code.length);
    throw error;
  }
  return address;
}
