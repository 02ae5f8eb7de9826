// What a worker thread runs, and the layout of the memory that it shares with the pool.
//
// It is text, so that no bundler has a file to find or a function to rewrite. A worker joins an open job,
// claims runs of each step's items, and waits for the step's last item before it starts the next. The
// calling thread hears once, from the last worker to leave; a worker that wakes late just misses the job.

/** The words of the control block. */
export const Control = {
  /** Counts the workers inside the job, and holds the `OPEN` bit. */
  state: 0,
  steps: 1,
  table: 2,
  scratch: 3,
  scratchBytes: 4,
  heapBytes: 5,
  /** The last worker to leave sets it. */
  done: 6,
} as const;
export const CONTROL_BYTES = 64;
export const OPEN = 1 << 30;

/** The words of a step's record. Its parameters follow it. */
export const Field = {
  claimed: 0,
  finished: 1,
  items: 2,
  runLength: 3,
  programId: 4,
  codeAddress: 5,
  codeBytes: 6,
  nextRecord: 7,
  /** An f32. */
  microseconds: 8,
} as const;
export const RECORD_BYTES = 64;

/** Waking a sleeping thread takes tens of microseconds, so a worker first polls for about that long. */
const POLLS = 8000;

const MAX_INSTANCES = 512;

/** Defines `serve(setup, report)`, which returns only by throwing. */
export const WORKER_SOURCE = `
function serve({ memory, controlBuffer, thread }, report) {
  const control = new Int32Array(controlBuffer);
  const programs = new Map();
  let words = new Int32Array(0);
  let floats;

  function awaitChange(array, at, value) {
    for (let polls = 0; polls < ${POLLS}; polls++) if (Atomics.load(array, at) !== value) return;
    Atomics.wait(array, at, value);
  }

  function programOf(record) {
    const id = words[record + ${Field.programId}];
    let run = programs.get(id);
    if (!run) {
      const address = words[record + ${Field.codeAddress}] >>> 0;
      const code = new Uint8Array(words.buffer, address, words[record + ${Field.codeBytes}]).slice();
      run = new WebAssembly.Instance(new WebAssembly.Module(code), { env: { memory } }).exports.run;
      if (programs.size === ${MAX_INSTANCES}) programs.delete(programs.keys().next().value);
      programs.set(id, run);
    }
    return run;
  }

  function doStep(record, scratch) {
    const items = words[record + ${Field.items}];
    const length = words[record + ${Field.runLength}];
    const finishedAt = record + ${Field.finished};
    let started;
    for (;;) {
      const first = Atomics.add(words, record + ${Field.claimed}, length) >>> 0;
      if (first >= items) break;
      const run = programOf(record);
      const end = Math.min(items, first + length);
      if (first === 0) started = performance.now();
      run(record * 4 + ${RECORD_BYTES}, scratch, first, end);
      if (Atomics.add(words, finishedAt, end - first) + end - first === items) Atomics.notify(words, finishedAt);
    }
    for (let seen; (seen = Atomics.load(words, finishedAt)) !== items; ) awaitChange(words, finishedAt, seen);
    if (started !== undefined) floats[record + ${Field.microseconds}] = (performance.now() - started) * 1000;
  }

  function doJob() {
    if (words.byteLength < control[${Control.heapBytes}] >>> 0) {
      // Growing by nothing makes this thread see what another has added.
      memory.grow(0);
      words = new Int32Array(memory.buffer);
      floats = new Float32Array(memory.buffer);
    }
    const scratch = control[${Control.scratch}] + thread * control[${Control.scratchBytes}];
    let record = control[${Control.table}] >>> 2;
    for (let left = control[${Control.steps}]; left > 0; left--) {
      doStep(record, scratch);
      record = words[record + ${Field.nextRecord}] >>> 2;
    }
  }

  for (;;) {
    const state = Atomics.load(control, ${Control.state});
    if ((state & ${OPEN}) === 0) {
      awaitChange(control, ${Control.state}, state);
    } else if (Atomics.compareExchange(control, ${Control.state}, state, state + 1) === state) {
      doJob();
      Atomics.and(control, ${Control.state}, ~${OPEN});
      if (Atomics.sub(control, ${Control.state}, 1) === 1) {
        Atomics.store(control, ${Control.done}, 1);
        Atomics.notify(control, ${Control.done});
        report();
      }
    }
  }
}
`;
