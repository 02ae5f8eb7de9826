// Learns when the driver has finished each command, by polling its event. A blocking wait would hold a thread
// of libuv's small pool, could not time out, and would stop a worker from being terminated.

import { DeviceError, type DeviceOptions, type DeviceQueue } from "@samebit/plugin-api";
import { CL, type Driver, type Handle } from "./driver.js";
import { statusName } from "./errors.js";

interface Command {
  readonly event: Handle;
  readonly onComplete: () => void;
  readonly releases: (() => void)[];
  complete: boolean;
}

/** Polls come at every turn of the event loop until then, which suits small launches. */
const EAGER_MS = 0.1;
/** Then naps part them, since a timer takes a millisecond. From here on, that is a small share of the wait. */
const NAPPING_MS = 20;
const NAP_MS = 0.05;

const neverSignalled = new Int32Array(new SharedArrayBuffer(4));

export class Timeline {
  readonly #cl: Driver;
  readonly #queue: DeviceQueue;
  readonly #options: DeviceOptions;
  /** Oldest first. */
  readonly #inFlight: Command[] = [];
  readonly #status = new Int32Array(1);

  constructor(cl: Driver, queue: DeviceQueue, options: DeviceOptions) {
    this.#cl = cl;
    this.#queue = queue;
    this.#options = options;
  }

  /**
   * Takes over the event, whose command must have been flushed, and gives the queue's command that waits for
   * it. After a failure `onComplete` is never called, since the driver may still be using what it was given.
   */
  watch(event: Handle, onComplete: () => void): () => Promise<void> | undefined {
    const command: Command = { event, onComplete, releases: [], complete: false };
    this.#inFlight.push(command);
    return () => (command.complete ? undefined : this.#wait(command));
  }

  /** Drivers block in a release until the object is idle, which on a hung device is never. */
  releaseWhenIdle(release: () => void): void {
    if (this.#queue.failure?.code === "timeout") return;
    const last = this.#inFlight.at(-1);
    if (last && !this.#queue.failure) last.releases.push(release);
    else release();
  }

  /** To be called when the queue fails. */
  abandon(): void {
    for (const { releases } of this.#inFlight.splice(0))
      for (const release of releases) this.releaseWhenIdle(release);
  }

  /** Retires the commands that are done, without waiting. So a program that never yields gets their memory back. */
  poll(): void {
    for (let command = this.#inFlight[0]; command && !this.#queue.failure; command = this.#inFlight[0]) {
      const status = this.#statusOf(command.event);
      if (status > CL.COMPLETE) return;
      if (status < CL.COMPLETE) {
        const message = `A queued OpenCL command failed with ${statusName(status)}`;
        this.#queue.fail(new DeviceError("device-lost", message));
        return;
      }
      this.#inFlight.shift();
      command.onComplete();
      command.complete = true;
      this.#cl.clReleaseEvent(command.event);
      for (const release of command.releases) release();
    }
  }

  /** Negative where the command or the query failed. */
  #statusOf(event: Handle): number {
    const status = this.#cl.clGetEventInfo(event, CL.EVENT_COMMAND_EXECUTION_STATUS, 4, this.#status, null);
    return status || (this.#status[0] ?? 0);
  }

  #wait(command: Command): Promise<void> {
    const startMs = performance.now();
    return new Promise((resolve) => {
      const check = (): void => {
        this.poll();
        if (command.complete || this.#queue.failure) resolve();
        else this.#sleep(performance.now() - startMs, check);
      };
      setImmediate(check);
    });
  }

  #sleep(waitedMs: number, wake: () => void): void {
    const { timeoutMs = Infinity, pollSleepMicroseconds } = this.#options;
    const usualMs = waitedMs < EAGER_MS ? 0 : waitedMs < NAPPING_MS ? NAP_MS : 1;
    const sleepMs = pollSleepMicroseconds === undefined ? usualMs : pollSleepMicroseconds / 1000;
    if (sleepMs >= 1) {
      // The last poll before a timeout must come at the bound, and not long before it.
      setTimeout(wake, Math.max(1, Math.min(sleepMs, timeoutMs - waitedMs)));
      return;
    }
    if (sleepMs > 0) Atomics.wait(neverSignalled, 0, 0, sleepMs);
    setImmediate(wake);
  }
}
