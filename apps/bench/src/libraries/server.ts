// The process of one library that runs in Node.

import { writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { runsOf } from "../models.js";
import { synchronisationOf, type Requests, type Sample, type Setup, type Task } from "../protocol.js";
import type { Job, Library } from "./library.js";

const REPLIES = 3;

let library: Library | undefined;
let current: { readonly job: Job; readonly task: Task; readonly baselineBytes: number } | undefined;

/** A library that is absent says so from `open`. A module that does not load is a fault of the build. */
function crash(error: unknown): never {
  console.error(error);
  process.exit(1);
}

function present<T>(value: T | undefined): T {
  if (value === undefined) throw new Error("the requests came out of order");
  return value;
}

async function sample(job: Job, indices: readonly number[]): Promise<Sample[]> {
  if (job.sample) return job.sample(indices);
  const values = await job.read();
  return indices.map((index) => [index, values[index] ?? NaN]);
}

const handlers: { [K in keyof Requests]: (input: Requests[K][0]) => Promise<Requests[K][1]> } = {
  async open(setup) {
    const { open } = (await import(`./${setup.library}.js`).catch(crash)) as {
      open: (setup: Setup) => Library | Promise<Library>;
    };
    library = await open(setup);
    return library;
  },

  async prepare({ task, indices }) {
    if (task.kind === "model") await runsOf(task);
    const baselineBytes = process.memoryUsage.rss();
    const job = await present(library).prepare(task);
    current = { job, task, baselineBytes };
    const startMs = performance.now();
    await job.run();
    await job.finish();
    const coldMs = performance.now() - startMs;
    if (indices.length === 0) return { samples: [], coldMs };
    return { samples: await sample(job, indices), coldMs, openMs: job.openMs, variant: job.variant };
  },

  async time(iterations) {
    const { job, task } = present(current);
    const synchronisation = synchronisationOf(task);
    const launchesBefore = job.launchCount?.() ?? 0;
    const startMs = performance.now();
    for (let done = 0; done < iterations; done++) {
      const started = job.run();
      if (started instanceof Promise) await started;
      if (synchronisation !== "none") await job[synchronisation]();
    }
    // Calling `finish` hands over what a library has held back, so that much counts as queuing.
    const finished = job.finish();
    const queuedMs = performance.now();
    await finished;
    const endMs = task.kind === "product" && task.mode === "queue" ? queuedMs : performance.now();
    if (job.launchCount && job.launchCount() - launchesBefore < iterations)
      throw new Error("some of its timed work never reached the device");
    return (endMs - startMs) / iterations;
  },

  async idleLoad(windowMs) {
    const [before, startMs] = [process.cpuUsage(), performance.now()];
    await sleep(windowMs);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000 / (performance.now() - startMs);
  },

  peakBytes: () => Promise.resolve(process.resourceUsage().maxRSS * 1024 - present(current).baselineBytes),

  async release() {
    await current?.job.release();
    current = undefined;
    return null;
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, input] = JSON.parse(line) as [keyof Requests, never];
  const reply = await handlers[name](input).then(
    (value) => ({ value }),
    (error: unknown) => ({ error: error instanceof Error ? error.message : JSON.stringify(error) }),
  );
  writeSync(REPLIES, `${JSON.stringify(reply)}\n`);
}
// The peers' threads would keep the process alive, and some drivers crash in an orderly exit.
process.kill(process.pid, "SIGKILL");
