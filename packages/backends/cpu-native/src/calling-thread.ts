// Running records with no threads: in slices, between turns of the event loop.

import type { Ring } from "./commands.js";
import type { Runner } from "./runner.js";
import type { Runtime } from "./runtime.js";

const SLICE_MS = 8;

/** A slice ends only between workgroups, so one long workgroup holds the thread for as long as it takes. */
export class SlicingRunner implements Runner {
  readonly threads = 1;
  readonly #runtime: Runtime;
  readonly #ring: Ring;
  readonly #onProgress: () => void;
  #turn: NodeJS.Immediate | undefined;
  /** Of the record that is under way. `count` is how many workgroups one call runs. */
  #progress: { next: number; readonly end: number; count: number } | undefined;

  constructor(runtime: Runtime, ring: Ring, onProgress: () => void) {
    this.#runtime = runtime;
    this.#ring = ring;
    this.#onProgress = onProgress;
  }

  submit(): void {
    // The work is done while somebody waits for it.
  }

  watch(): void {
    this.#turn ??= setImmediate(() => {
      this.#turn = undefined;
      this.pause();
      this.#onProgress();
    });
  }

  unwatch(): void {
    clearImmediate(this.#turn);
    this.#turn = undefined;
  }

  pause(): void {
    const ring = this.#ring;
    let nowMs = performance.now();
    for (const deadlineMs = nowMs + SLICE_MS; ring.done < ring.end && nowMs < deadlineMs;) {
      const position = ring.done;
      const progress = (this.#progress ??= { next: 0, end: ring.endWorkgroup(position), count: 1 });
      const first = progress.next;
      progress.next = Math.min(progress.end, first + progress.count);
      ring.narrow(position, first, progress.next);
      this.#runtime.run(ring.controlAddress, position, ring.after(position));
      const startMs = nowMs;
      nowMs = performance.now();
      if (nowMs - startMs < SLICE_MS / 8) progress.count *= 2;
      if (progress.next < progress.end) continue;
      this.#progress = undefined;
      ring.done = ring.after(position);
    }
  }
}
