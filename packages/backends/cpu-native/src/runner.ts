/** Runs the records of a ring, and leaves the event loop free. */
export interface Runner {
  /** The most threads that a launch can have. */
  readonly threads: number;
  /** Takes all records that are written. None of them wants more than `threads`. */
  submit(threads: number): void;
  /** Reports progress, in a later turn of the event loop, once all before the position is done. It may report sooner. */
  watch(position: number): void;
  /** Lets the process end. */
  unwatch(): void;
  /** Holds the calling thread for a moment, in which the work goes on. */
  pause(): void;
}
