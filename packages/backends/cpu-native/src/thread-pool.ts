// A device's threads. Each starts when a launch first wants it, and lives in the runtime's machine code.

import type { Ring } from "./commands.js";
import { CONTROL, THREAD } from "./layout.js";
import type { Runner } from "./runner.js";
import type { Runtime } from "./runtime.js";
import { createSemaphore, startThread } from "./system/threads.js";

const PAUSE_MS = 0.05;

const neverSignalled = new Int32Array(new SharedArrayBuffer(4));

export interface ThreadPoolParts {
  readonly runtime: Runtime;
  readonly ring: Ring;
  readonly onProgress: () => void;
  readonly warn: (message: string) => void;
}

export class ThreadPool implements Runner {
  /** It falls where the system refuses a thread. The others take over the shares of one that is missing. */
  threads: number;
  readonly #parts: ThreadPoolParts;
  #started = 0;

  constructor(parts: ThreadPoolParts, threads: number) {
    this.#parts = parts;
    this.threads = threads;
    parts.ring.setField(CONTROL.notifier, parts.runtime.notifierHandle);
    this.#grow(1);
  }

  submit(threads: number): void {
    const { runtime, ring } = this.#parts;
    this.#grow(threads);
    runtime.submit(ring.controlAddress, ring.end);
  }

  watch(position: number): void {
    const { runtime, ring, onProgress } = this.#parts;
    runtime.listen(onProgress);
    ring.setField(CONTROL.notifyAt, position);
  }

  unwatch(): void {
    this.#parts.runtime.unlisten(this.#parts.onProgress);
  }

  pause(): void {
    Atomics.wait(neverSignalled, 0, 0, PAUSE_MS);
  }

  #grow(wanted: number): void {
    while (this.#started < Math.min(wanted, this.threads)) {
      if (this.#start(this.#started)) this.#started++;
      else {
        this.#parts.warn(`The system gave the native device ${this.#started} of its ${this.threads} threads`);
        this.threads = this.#started;
      }
    }
  }

  /** A worker may be terminated between any two steps, so the thread is counted before it exists. */
  #start(index: number): boolean {
    const { runtime, ring } = this.#parts;
    const offsetBytes = CONTROL.threads + index * THREAD.sizeBytes;
    const address = ring.controlAddress + offsetBytes;
    if (!createSemaphore(address + THREAD.semaphore)) return false;
    ring.setField(offsetBytes + THREAD.control, ring.controlAddress);
    ring.setField(offsetBytes + THREAD.index, index);
    ring.setField(CONTROL.threadCount, index + 1);
    if (startThread(address + THREAD.handle, runtime.addressOf("serve"), address)) return true;
    ring.setField(offsetBytes + THREAD.handle, 0);
    return false;
  }
}
