// Getting a closed device's memory back to the system. Only the garbage collector frees a WebAssembly memory,
// and V8 does not count a shared one as a reason to collect.

import { collectGarbage } from "@samebit/plugin-api";
import type { Host } from "./host.js";

const MIN_GARBAGE_BYTES = 32 * 2 ** 20;

/** Of all devices closed since the last collection here. */
let garbageBytes = 0;

/**
 * To be called once nothing reaches a memory of this size. A collection's pause grows with the program's own
 * heap, so it waits until there is at least that much to gain.
 */
export function collect(host: Host, sizeBytes: number): void {
  garbageBytes += sizeBytes;
  if (garbageBytes < Math.max(MIN_GARBAGE_BYTES, host.objectBytes())) return;
  garbageBytes = 0;
  collectGarbage();
}
