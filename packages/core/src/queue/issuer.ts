// Gives units their memory, turns their plans into launches, and submits them. A failure never throws from
// here: it marks the storage that it left undefined, and so reaches whoever reads that.

import type { Size3 } from "@samebit/kernel/ir";
import type { IndexCheck, Step } from "@samebit/generators";
import { DeviceError, type BufferRange, type Device, type Launch } from "@samebit/plugin-api";
import { origins } from "../diagnostics/observer.js";
import { SamebitError } from "../errors.js";
import type { Pool } from "../memory/pool.js";
import { Storage } from "../memory/storage.js";
import { blame, Failures } from "./failures.js";
import { inheritFailures, spoil, type Issued } from "./issued.js";
import type { Compiled } from "./pipelines.js";
import type { Prepared } from "./plans.js";
import type { Unit } from "./task.js";

export interface IssuerOptions {
  readonly maxGrid: Size3;
  readonly maxLaunches: number;
  /** The target that explanations name for a choice made while generating source. */
  readonly generator: string;
  /** Whether diagnostics want to know where each launch came from. */
  readonly observed: boolean;
}

/** An index check whose launches wait for submission. It holds its workspace until the read is queued. */
interface PendingCheck {
  readonly issued: Issued;
  readonly check: IndexCheck;
  readonly storage: Storage;
}

/** The offsets and sizes that cover one axis of a grid. */
function pieces(length: number, most: number): [offset: number, size: number][] {
  return Array.from({ length: Math.ceil(length / most) }, (_, at) => [
    at * most,
    Math.min(most, length - at * most),
  ]);
}

export class Issuer {
  /** The place in the order of the last unit that was issued. */
  unitCount = 0;
  launchCount = 0;
  submissionCount = 0;
  /** Resolves once all that is submitted has finished, and its failures are marked. */
  settled: Promise<void> = Promise.resolve();
  readonly failures = new Failures();

  readonly #device: Device;
  readonly #pool: Pool;
  readonly #options: IssuerOptions;
  #launches: Launch[] = [];
  /** The unit of each launch. */
  #owners: Issued[] = [];
  /** Buffers that the host wrote for the waiting launches. Reusing one before they are submitted would overwrite it. */
  #uploads: Storage[] = [];
  #checks: PendingCheck[] = [];

  constructor(device: Device, pool: Pool, options: IssuerOptions) {
    this.#device = device;
    this.#pool = pool;
    this.#options = options;
  }

  /** Issues units that are independent. They share no memory, so a backend needs no barrier among them. */
  issueRun(run: readonly { readonly unit: Unit; readonly prepared: Prepared | Error }[]): void {
    const finished: Storage[] = [];
    for (const { unit, prepared } of run) {
      const issued: Issued = { unit, order: ++this.unitCount, reused: [], filled: [] };
      try {
        if (!inheritFailures(issued)) this.#issue(issued, prepared, finished);
      } catch (error) {
        this.#report(issued, blame([unit], error));
      }
      for (const { inputs, outputs } of unit.members) {
        for (const { storage } of inputs) finished.push(storage);
        for (const { storage } of outputs) finished.push(storage);
      }
    }
    for (const storage of finished) storage.release(this.#pool);
  }

  readonly submit = (): void => {
    const [launches, owners] = [this.#launches, this.#owners];
    if (launches.length === 0) return;
    const checks = this.#checks;
    [this.#launches, this.#owners, this.#checks] = [[], [], []];
    this.launchCount += launches.length;
    this.submissionCount++;
    this.settled = this.#follow(launches, owners, checks, this.settled);
    for (const { storage } of checks) storage.release(this.#pool);
    for (const storage of this.#uploads.splice(0)) storage.release(this.#pool);
  };

  #issue(issued: Issued, prepared: Prepared | Error, finished: Storage[]): void {
    if (prepared instanceof Error) throw prepared;
    const { plan, steps } = prepared;
    const { unit } = issued;
    const slots = [...unit.inputs, ...unit.outputs].map(({ storage }) => storage);
    for (const { storage } of unit.outputs) {
      storage.dropDerived(this.#pool);
      this.#back(storage);
    }
    // Nothing may ever have written an empty or failed tensor, and a kernel still binds it.
    for (const { storage, view } of unit.inputs)
      if (!storage.buffer && (view.shape.includes(0) || storage.failureAt(issued.order))) this.#back(storage);
    const valid = new Set<number>();
    const keeps: (() => void)[] = [];
    for (const { sizeBytes, keep } of plan.workspaces ?? []) {
      const source = keep && slots[keep.slot];
      const found = keep && source?.derived?.get(keep.key);
      const kept = found?.failureAt(issued.order) ? undefined : found;
      if (kept) valid.add(slots.length);
      const workspace = (kept ?? new Storage(sizeBytes)).retain();
      finished.push(workspace);
      slots.push(this.#back(workspace));
      if (source) (kept ? issued.reused : issued.filled).push(workspace);
      if (source && !kept) keeps.push(() => source.derive(keep.key, workspace, this.#pool));
    }
    for (const { step, compiled } of steps) {
      if (step.fills === undefined || !valid.has(step.fills))
        this.#launch(issued, plan.variant, step, compiled, slots);
    }
    for (const keep of keeps) keep();
    const { indexCheck: check } = plan;
    const storage = check && slots[check.slot];
    if (storage) this.#checks.push({ issued, check, storage: storage.retain() });
  }

  #back(storage: Storage): Storage {
    storage.buffer ??= this.#pool.acquire(storage.sizeBytes, this.submit);
    return storage;
  }

  #launch(
    issued: Issued,
    variant: string | undefined,
    step: Step,
    { state }: Compiled,
    slots: readonly Storage[],
  ): void {
    const { unit } = issued;
    if (!state || "failure" in state) throw state?.failure;
    const { wordCount, gridOffsetWord, spilled, narrowingOffers } = state.facts;
    for (const offer of narrowingOffers)
      unit.policy.decide("narrowing-proof", this.#options.generator, offer);
    const buffers = step.buffers.map(({ slot, offsetBytes, sizeBytes }) => {
      const buffer = slots[slot]?.buffer;
      if (!buffer || offsetBytes + sizeBytes > buffer.sizeBytes)
        throw new RangeError(`The plan binds past slot ${slot}`);
      return { buffer, offsetBytes, sizeBytes };
    });
    const words = new Uint32Array(wordCount);
    words.set(step.scalars);
    const taken = step.takesArguments;
    if (taken)
      words.set(taken === true ? unit.words : taken.map((at) => unit.words[at] ?? 0), step.scalars.length);

    const push = (scalars: Uint32Array, grid: Size3): void => {
      // Before, and not after, so that a unit's last launch is still waiting when its check is added.
      if (this.#launches.length >= this.#options.maxLaunches) this.submit();
      const { pipeline } = state;
      const launch = spilled
        ? { pipeline, buffers: [...buffers, this.#upload(scalars)], scalars: new Uint32Array(), grid }
        : { pipeline, buffers, scalars, grid };
      if (this.#options.observed) origins.set(launch, { unit, variant, written: state.written });
      this.#launches.push(launch);
      this.#owners.push(issued);
    };
    if (gridOffsetWord === undefined) {
      push(words, step.grid);
      return;
    }
    const { maxGrid } = this.#options;
    for (const [z, depth] of pieces(step.grid[2], maxGrid[2])) {
      for (const [y, height] of pieces(step.grid[1], maxGrid[1])) {
        for (const [x, width] of pieces(step.grid[0], maxGrid[0])) {
          words.set([x, y, z], gridOffsetWord);
          push(words.slice(), [width, height, depth]);
        }
      }
    }
  }

  /** The write is queued at once, so the launches before it go first: one of them may use the pooled buffer. */
  #upload(words: Uint32Array): BufferRange {
    this.submit();
    const bytes = new Uint8Array(Math.ceil(words.byteLength / 16) * 16);
    bytes.set(new Uint8Array(words.buffer));
    const storage = new Storage(bytes.length).retain();
    const buffer = (storage.buffer = this.#pool.acquire(bytes.length));
    this.#uploads.push(storage);
    this.#device.write(buffer, 0, bytes);
    return { buffer, offsetBytes: 0, sizeBytes: bytes.length };
  }

  /** Submissions are settled in order, so that a failure is marked before the work that inherits it. */
  async #follow(
    launches: readonly Launch[],
    owners: readonly Issued[],
    checks: readonly PendingCheck[],
    earlier: Promise<void>,
  ): Promise<void> {
    const submitting = this.#submit(launches);
    const checking = checks.map(async (pending) => [pending.issued, await this.#verify(pending)] as const);
    const failed = await submitting;
    const findings = checks.length > 0 ? new Map(await Promise.all(checking)) : undefined;
    await earlier;
    this.#settle(owners, failed, findings);
  }

  async #submit(launches: readonly Launch[]): Promise<{ readonly error: unknown } | undefined> {
    try {
      await this.#device.submit(launches);
      return undefined;
    } catch (error) {
      return { error };
    }
  }

  /** Gives the unit's failure, if its check finds one or cannot be read. */
  async #verify({ issued, check, storage }: PendingCheck): Promise<Error | undefined> {
    const word = new Uint32Array(1);
    try {
      if (storage.buffer) await this.#device.read(storage.buffer, 0, new Uint8Array(word.buffer));
      const problem = check.problem(word[0] ?? 0);
      return problem === undefined
        ? undefined
        : blame([issued.unit], new SamebitError("out-of-range", problem));
    } catch (error) {
      return blame([issued.unit], error);
    }
  }

  #settle(
    owners: readonly Issued[],
    failed: { readonly error: unknown } | undefined,
    findings: ReadonlyMap<Issued, Error | undefined> | undefined,
  ): void {
    const known = failed?.error instanceof DeviceError ? failed.error : undefined;
    if (known?.code === "out-of-memory") this.#pool.distrust();
    const first = known?.launchIndex ?? 0;
    const suspects = known?.launchIndex === undefined ? owners : owners.slice(first, first + 1);
    const failure =
      failed &&
      blame(
        suspects.map(({ unit }) => unit),
        failed.error,
      );
    for (const [at, issued] of owners.entries()) {
      const own = failure && at >= first ? failure : findings?.get(issued);
      if (!inheritFailures(issued) && own) this.#report(issued, own);
    }
  }

  #report(issued: Issued, failure: Error): void {
    this.failures.add(failure);
    spoil(issued, failure);
  }
}
