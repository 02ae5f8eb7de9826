// Holds tasks until the program observes the device, then fuses, orders, compiles and issues them.
// Compiling is the only wait on this path, so with warm pipelines a flush reaches the device at once.

import { defineSwitches, flag, integer } from "@samebit/env-registry";
import type { Device } from "@samebit/plugin-api";

import type { OpenDevice } from "../devices/opening.js";
import type { Observer } from "../diagnostics/observer.js";
import type { Engine } from "../engine.js";
import type { Pool } from "../memory/pool.js";
import type { Storage } from "../memory/storage.js";

import { fuse, type FusionContext } from "./fusion.js";
import { Issuer } from "./issuer.js";
import { Pipelines } from "./pipelines.js";
import { Plans, type Prepared } from "./plans.js";
import type { Task, Unit } from "./task.js";
import { independentRuns } from "./window.js";

/** Past this many held tasks the device is given them, so that it works while the host queues more. */
const MAX_HELD = 128;

export const queueSwitches = defineSwitches({
  module: "@samebit/core",
  prefix: "SAMEBIT_",
  switches: {
    batch: integer({
      name: "BATCH",
      min: 1,
      group: "Submission",
      description: "Most launches in one submission.",
    }),
    eager: flag({
      name: "EAGER",
      default: false,
      group: "Debugging",
      description: "No deferral: each call is submitted alone, and a fault carries that call's stack.",
    }),
  },
});

interface Job {
  ready: boolean;
  run(): void;
  next?: Job;
}

export class Queue {
  taskCount = 0;
  readonly issuer: Issuer;
  readonly pipelines: Pipelines;

  readonly #open: OpenDevice;
  readonly #pool: Pool;
  readonly #plans: Plans;
  readonly #fusion: FusionContext;
  readonly #observers: readonly Observer[];
  readonly #eager: boolean;
  /** The jobs that wait, as a list: shifting a long array is slow. */
  #first: Job | undefined;
  #last: Job | undefined;
  #held: Task[] = [];
  /** Whether the held tasks may share a submission, and be reordered. */
  #windowed = true;
  /** The reads and waits that have not settled. Each may yet report a failure. */
  readonly #waits = new Set<Promise<unknown>>();

  constructor(engine: Engine, unobserved: Device) {
    const { open, pool, host, policy, target, observers } = engine;
    const { device } = open;
    const { limits } = target.capabilities;
    const { batch = Infinity, eager } = host.environment.read(queueSwitches);
    this.#open = open;
    this.#pool = pool;
    this.#eager = eager;
    this.#observers = observers;
    this.#fusion = { policy, deviceId: open.id, limits };
    this.pipelines = new Pipelines(device, unobserved, target);
    this.#plans = new Plans(target, this.pipelines);
    this.issuer = new Issuer(device, pool, {
      maxGrid: limits.maxGrid,
      maxLaunches: batch,
      generator: `gen:${target.capabilities.language}`,
      observed: observers.length > 0,
    });
  }

  add(task: Task): void {
    const offer = this.#eager ? "SAMEBIT_EAGER is set" : [{}];
    const windowed = task.policy.decide("window", this.#open.id, offer).applied;
    this.taskCount++;
    for (const { storage } of task.inputs) storage.retain();
    for (const { storage } of task.outputs) storage.retain();

    // An elementwise task may still fuse with what is held, so it does not end a window that has room.
    const mayFuse = task.work.kind === "element" && this.#held.length < 2 * MAX_HELD;
    if (windowed !== this.#windowed || (!mayFuse && (!windowed || this.#held.length >= MAX_HELD)))
      this.flush();
    this.#windowed = windowed;
    this.#held.push(task);
    if (!this.#eager) return;
    task.stack = new Error().stack;
    this.flush();
  }

  flush(): void {
    if (this.#held.length === 0) return;
    const [units, windowed] = [fuse(this.#held, this.#fusion), this.#windowed];
    this.#held = [];
    const compiling: Promise<void>[] = [];
    const runs = (windowed ? independentRuns(units) : units.map((unit) => [unit])).map((run) =>
      run.map((unit) => ({ unit, prepared: this.#prepare(unit, compiling) })),
    );
    this.#enqueue(compiling, () => {
      for (const run of runs) {
        this.issuer.issueRun(run);
        if (!windowed) this.issuer.submit();
      }
      this.issuer.submit();
      this.#pool.trim();
    });
  }

  /** Fills `into` with the storage's bytes as all earlier calls leave them. */
  read(storage: Storage, offsetBytes: number, into: Uint8Array): Promise<void> {
    storage.retain();
    return this.#afterIssue(async () => {
      const { unitCount, settled, failures } = this.issuer;
      let copy: { readonly error: unknown } | undefined;
      try {
        if (storage.buffer && into.length > 0)
          await this.#open.device.read(storage.buffer, offsetBytes, into);
      } catch (error) {
        copy = { error };
      }
      storage.release(this.#pool);
      await settled;
      const failure = storage.failureAt(unitCount);
      if (failure) throw failures.reported(failure);
      if (copy) throw copy.error;
    });
  }

  /** Waits for all earlier calls, and rejects with the first failure that had not been reported when it was called. */
  finish(): Promise<void> {
    const firstFailure = this.issuer.failures.watch();
    return this.#afterIssue(async () => {
      await this.issuer.settled;
      const failure = firstFailure();
      if (failure) throw failure;
    });
  }

  /** Waits for all earlier calls and reads, and gives the first failure that none of them has reported. */
  async drain(): Promise<Error | undefined> {
    await Promise.allSettled([...this.#waits, this.#afterIssue(() => this.issuer.settled)]);
    return this.issuer.failures.firstUnreported();
  }

  async #afterIssue<T>(action: () => Promise<T>): Promise<T> {
    const startMs = performance.now();
    this.flush();
    const done = !this.#first
      ? action()
      : new Promise<T>((resolve) => this.#enqueue([], () => resolve(action())));
    this.#waits.add(done);
    try {
      return await done;
    } finally {
      this.#waits.delete(done);
      for (const observer of this.#observers) observer.stalled?.(startMs);
    }
  }

  #prepare(unit: Unit, compiling: Promise<void>[]): Prepared | Error {
    try {
      const prepared = this.#plans.prepare(unit);
      if (prepared.compiling) compiling.push(prepared.compiling);
      return prepared;
    } catch (error) {
      return error as Error;
    }
  }

  #enqueue(waits: readonly Promise<void>[], run: () => void): void {
    const job = { ready: waits.length === 0, run };
    if (this.#last && this.#first) this.#last.next = job;
    else this.#first = job;
    this.#last = job;
    if (job.ready) {
      this.#pump();
      return;
    }
    void Promise.all(waits).then(() => {
      job.ready = true;
      this.#pump();
    });
  }

  #pump(): void {
    while (this.#first?.ready) {
      const job = this.#first;
      this.#first = job.next;
      job.run();
    }
    if (this.#first) return;
    this.#last = undefined;
    this.pipelines.trim();
  }
}
