// Submits command lists as batches, and learns when the driver has finished each.

import type { DeviceOptions, DeviceQueue } from "@samebit/plugin-api";
import type { NativeDevice } from "./addon.js";
import { CommandList } from "./commands.js";
import { toDeviceError } from "./errors.js";

/** A wait holds a thread of Node's pool, which other work and the end of a worker must not be kept from. */
const WAIT_SLICE_MS = 50;
/** Each batch in flight holds a command pool and descriptor pools, which drivers are slow to make. */
const BATCHES_BEFORE_POLLING = 8;

interface Batch {
  readonly actions: (() => void)[];
  /** Set once it is done. */
  timestampsNs?: readonly number[];
  wake?: (timestampsNs: readonly number[]) => void;
}

export class Timeline {
  /** What has been recorded and not yet submitted. */
  commands = new CommandList();
  readonly #native: NativeDevice;
  readonly #queue: DeviceQueue;
  readonly #sliceMs: number;
  readonly #sleepUs: number;
  readonly #inFlight: Batch[] = [];
  #recording: Batch = { actions: [] };

  constructor(native: NativeDevice, queue: DeviceQueue, options: DeviceOptions) {
    this.#native = native;
    this.#queue = queue;
    this.#sliceMs = Math.min(WAIT_SLICE_MS, (options.timeoutMs ?? Infinity) / 2);
    this.#sleepUs = options.pollSleepMicroseconds ?? 0;
  }

  /** Runs `action` once all that has been recorded so far is done. If it throws, the queue fails. */
  after(action: () => void): void {
    this.#recording.actions.push(action);
  }

  /** Submits what has been recorded. */
  flush(): void {
    if (this.commands.commandCount === 0) return;
    const batch = this.#submit();
    if (!this.#queue.failure) this.#queue.post(() => this.#wait(batch));
  }

  /** Submits what has been recorded, and resolves with its timestamps when it is done. */
  finish(): Promise<readonly number[]> {
    const batch = this.#submit();
    return this.#queue.add(() => this.#wait(batch));
  }

  /** Retires the batches that are done, without waiting. So a program that never yields gets their memory back. */
  poll(): void {
    if (this.#inFlight.length === 0 || this.#queue.failure) return;
    try {
      const finished = this.#native.retire();
      for (const [index, batch] of this.#inFlight.splice(0, finished.length).entries()) {
        for (const action of batch.actions.splice(0)) action();
        batch.timestampsNs = finished[index] ?? [];
        batch.wake?.(batch.timestampsNs);
      }
    } catch (error) {
      this.#queue.fail(toDeviceError(error));
    }
  }

  #submit(): Batch {
    if (this.#inFlight.length >= BATCHES_BEFORE_POLLING) this.poll();
    const [commands, batch] = [this.commands, this.#recording];
    this.commands = new CommandList();
    this.#recording = { actions: [] };
    if (this.#queue.failure) return batch;
    try {
      this.#native.submit(commands.encode(), commands.timestampCount);
      this.#inFlight.push(batch);
    } catch (error) {
      // Earlier writes went with the list, so no later result could be trusted.
      this.#queue.fail(toDeviceError(error));
    }
    return batch;
  }

  #wait(batch: Batch): readonly number[] | Promise<readonly number[]> {
    return (
      batch.timestampsNs ??
      new Promise((wake) => {
        batch.wake = wake;
        void this.#pollUntilDone(batch);
      })
    );
  }

  async #pollUntilDone(batch: Batch): Promise<void> {
    // Where the program fills Node's pool, the wait starts late, which must not pass for a hung device.
    const timer = setInterval(() => this.poll(), this.#sliceMs);
    try {
      while (!batch.timestampsNs && !this.#queue.failure) {
        await this.#native.waitForOldest(Math.ceil(this.#sliceMs * 1000), this.#sleepUs);
        this.poll();
      }
    } catch (error) {
      this.#queue.fail(toDeviceError(error));
    } finally {
      clearInterval(timer);
    }
  }
}
