// Owns a device's pages and threads. They are given back by one list of C calls, which runs when the device is closed,
// when it is collected without that, or when Node ends the JavaScript thread that has it.

import { DeviceError } from "@samebit/plugin-api";
import { Ring } from "./commands.js";
import { releaseForgotten } from "./forgotten.js";
import type { Runtime } from "./runtime.js";
import { CallList, type CallEntry } from "./system/call-list.js";
import { addCleanupHook } from "./system/cleanup.js";
import type { NativeCall } from "./system/library.js";
import { memoryBudget } from "./system/memory-budget.js";
import { mapCode, pages } from "./system/pages.js";

export interface Mapping {
  readonly address: number;
  readonly sizeBytes: number;
}

export class Resources {
  mappedBytes = 0;
  readonly ring = new Ring();
  readonly #runtime: Runtime;
  /** Stops the threads, waits for each, and then unmaps everything. */
  readonly #calls: CallList;
  readonly #mappings = new Map<Mapping, CallEntry>();
  readonly #cancelHook: NativeCall;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    runtime.rings.add(this.ring);
    const onControl = (entry: "stop" | "join"): NativeCall => ({
      address: runtime.addressOf(entry),
      arguments: [this.ring.controlAddress],
    });
    this.#calls = new CallList(onControl("stop"), onControl("join"));
    this.#cancelHook = addCleanupHook(runtime.addressOf("runCalls"), this.#calls.head.address);
  }

  map(sizeBytes: number): Mapping {
    return this.#own(this.#withinBudget(sizeBytes, () => pages.map(sizeBytes)));
  }

  mapCode(code: Uint8Array): Mapping {
    return this.#own(this.#withinBudget(code.length, () => mapCode(code)));
  }

  /** It does nothing to a mapping that is gone already. */
  unmap(mapping: Mapping): void {
    const entry = this.#mappings.get(mapping);
    if (!entry) return;
    this.#calls.remove(entry);
    this.#forget(mapping);
    pages.unmap(mapping.address, mapping.sizeBytes);
  }

  /** To be called once. A running kernel is told to stop, and waited for. */
  release(): void {
    const runCalls = { address: this.#runtime.addressOf("runCalls"), arguments: [this.#calls.head.address] };
    // In one native call, since a worker may be terminated between two.
    this.#runtime.runCalls(new CallList(this.#cancelHook, runCalls).head.address);
    this.#runtime.rings.delete(this.ring);
    for (const mapping of this.#mappings.keys()) this.#forget(mapping);
  }

  /** Calls `map` if the system has room for it. */
  #withinBudget(sizeBytes: number, map: () => number): Mapping {
    try {
      if (sizeBytes > memoryBudget.availableBytes(sizeBytes)) {
        releaseForgotten(this);
        const availableBytes = memoryBudget.availableBytes(sizeBytes);
        if (sizeBytes > availableBytes)
          throw new Error(`the system has ${availableBytes} left for this process`);
      }
      return { address: map(), sizeBytes };
    } catch (cause) {
      const message = `The native device cannot take ${sizeBytes} bytes: ${(cause as Error).message}`;
      throw new DeviceError("out-of-memory", message, { cause });
    }
  }

  #own(mapping: Mapping): Mapping {
    const { address, sizeBytes } = mapping;
    this.#mappings.set(mapping, this.#calls.add(pages.unmapCall(address, sizeBytes)));
    memoryBudget.add(address, sizeBytes);
    this.mappedBytes += sizeBytes;
    return mapping;
  }

  #forget(mapping: Mapping): void {
    this.#mappings.delete(mapping);
    memoryBudget.remove(mapping.address);
    this.mappedBytes -= mapping.sizeBytes;
  }
}
