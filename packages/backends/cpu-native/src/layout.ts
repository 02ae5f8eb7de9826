// The memory that JavaScript shares with the runtime's machine code. Offsets are in bytes, and a field has 64 bits
// unless it says otherwise. Fields that different threads write lie 128 bytes apart, as caches fetch lines in pairs.
//
// A device's launches are records in a ring. A record's position counts the lines written before it, and never wraps.
// One thread at a time is the leader. It runs a record that wants one thread itself, and opens any other to all.
// Whoever finishes an open record leads next. So no thread waits for one that has claimed nothing.

export const LINE_BYTES = 64;
export const RING_LINES = 2 ** 14;
export const MAX_THREADS = 512;

/** A position is shifted by this much where it shares a word with a count. */
export const POSITION_SHIFT = 16;
/** Threads claim a launch's workgroups in units, few enough for a count. */
export const MAX_UNITS = 2 ** 15;

export const THREAD = {
  /**
   * A position, and the units that are claimed of this thread's share of that record. Of any later record none are
   * claimed, so nobody has to reset it.
   */
  cursor: 0,
  semaphore: 128,
  /** 0 where the system gave no thread. */
  handle: 192,
  control: 200,
  index: 208,
  sizeBytes: 256,
} as const;

export const CONTROL = {
  /** The position before which all is done, and the threads that the record there is open to, if any. */
  state: 0,
  /** Not zero once threads are to end. */
  stopping: 8,
  /** Of the open record. */
  doneUnits: 128,
  /** Twice the position at which the submitted records end, plus one while there is no leader. */
  submitted: 256,
  /** JavaScript is notified once all before this position is done. It is then set to -1. */
  notifyAt: 384,
  /** For the system call that notifies. */
  notifyScratch: 392,
  notifier: 512,
  /** Of those that have a semaphore. */
  threadCount: 520,
  /** Thread `t` has the scratch memory at `scratch + t · scratchStride`. */
  scratch: 528,
  scratchStride: 536,
  /** 32 bits for each thread: 1 while it sleeps. Whoever changes that to 0 posts its semaphore. */
  asleep: 1024,
  threads: 4096,
  ring: 4096 + MAX_THREADS * THREAD.sizeBytes,
} as const;

export const RECORD = {
  code: 0,
  /** The workgroups to run, counted along x, then y, then z. An open record starts at 0. */
  firstWorkgroup: 8,
  endWorkgroup: 16,
  unitWorkgroups: 24,
  /** 0, or the address of a word to which the record's time in nanoseconds is added. */
  time: 32,
  // These have 32 bits.
  gridX: 40,
  gridY: 44,
  units: 48,
  threads: 52,
  lines: 56,
  parameters: 64,
} as const;

/** An entry of a list of C calls. */
export const CALL = { next: 0, function: 8, arguments: 16, maxArguments: 4, sizeBytes: 48 } as const;
