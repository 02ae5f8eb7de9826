// Keeps one copy of each weight. A tensor that only products read is packed before the run, and its own buffer is
// freed; before anything else touches it, it is unpacked and its panels are freed.
//
// A launch can fail after it is submitted, so a copy is freed only once the device has finished making the other.
// All this happens at the head of the queue, where no run can come between.

import type { DeviceBuffer } from "@samebit/plugin-api";
import type { Policy } from "@samebit/policy";
import type { Graph } from "../graph/graph.js";
import { unpackGraph } from "../graph/unpack.js";
import type { Pool } from "../memory/pool.js";
import { Storage, type Threshold } from "../memory/storage.js";
import type { ScheduleItem } from "../schedule/item.js";
import { schedule } from "../schedule/schedule.js";
import type { ScheduleContext } from "../schedule/task.js";
import { GenerationalCache } from "./cache.js";
import { Executable, type PreparedItems } from "./executable.js";
import type { Executor } from "./executor.js";
import {
  addUse,
  countRunsInPlace,
  ifWhole,
  MIN_PACKED_BYTES,
  usesOf,
  type PackedUse,
  type Uses,
} from "./packed-uses.js";
import type { Plans, Prepared } from "./plans.js";
import type { Submitter } from "./submitter.js";

/** About this much is packed between two waits, and so held twice. */
const BATCH_BYTES = 4 * 2 ** 20;
/** Packing takes as long as about three products of one row, so a tensor is first read in place so often. */
const RUNS_IN_PLACE = 3;
const MAX_LAYOUTS = 1024;

export interface ResidencyParts {
  readonly context: ScheduleContext;
  readonly policy: Policy;
  readonly pool: Pool;
  readonly submitter: Submitter;
  readonly executor: Executor;
}

/** A run that is next in the queue. */
export interface PendingRun {
  readonly graph: Graph;
  readonly storages: readonly (Storage | undefined)[];
  items: PreparedItems;
}

/** Whether each storage is packed just where the run reads only its panels, as in a run that repeats. If so, counts it. */
function continuesStreaks(uses: Uses, storages: PendingRun["storages"]): boolean {
  for (const { buffer, use } of uses) {
    const storage = storages[buffer];
    if (storage && storage.panels?.key !== ifWhole(use, storage)?.read.key) return false;
  }
  for (const { buffer } of uses) {
    const storage = storages[buffer];
    if (storage) storage.runsInPlace = 0;
    if (!storage?.streak) continue;
    if (storage.panels) storage.streak.runs++;
    else storage.streak = undefined;
  }
  return true;
}

function readsOnlyPanels({ inputs }: ScheduleItem, { packedReads }: Prepared, run: PendingRun): boolean {
  return inputs.every(({ buffer }, slot) => {
    const panels = run.storages[buffer]?.panels;
    return !panels || panels.key === packedReads[slot]?.key;
  });
}

/** What a run made of its items. */
interface Arranged {
  readonly items: PreparedItems;
  /** The plans over panels among them. */
  readonly substitutes: readonly Prepared[];
  readonly uses: Uses;
}

export class Residency {
  readonly #parts: ResidencyParts;
  readonly #plans: Plans;
  /** By the key of the panels, so that what one tensor has taught also holds for the one that replaces it. */
  readonly #thresholds = new GenerationalCache<Threshold>(MAX_LAYOUTS);
  readonly #lastArranged = new WeakMap<PreparedItems, Arranged>();
  /** Copies that were just given up. The next ones that are made may take their pages. */
  #spares: DeviceBuffer[] = [];

  constructor(parts: ResidencyParts, plans: Plans) {
    this.#parts = parts;
    this.#plans = plans;
  }

  /** Gives each tensor the form that the run needs, and something to wait for unless all have it. Never rejects. */
  arrange(run: PendingRun): Promise<void> | undefined {
    if (!run.storages.some((storage) => storage && storage.sizeBytes >= MIN_PACKED_BYTES)) return undefined;
    const usual = run.items;
    const last = this.#lastArranged.get(usual);
    if (
      last &&
      last.substitutes.every((one) => this.#plans.isCurrent(one)) &&
      continuesStreaks(last.uses, run.storages)
    ) {
      run.items = last.items;
      return undefined;
    }
    const counted = countRunsInPlace(run.graph, usual, run.storages);
    const substitutes = this.#preferPanels(run);
    const arrange = (): Promise<void> | undefined => {
      const uses = usesOf(run.graph, run.items);
      // The next run must be counted too.
      if (counted.length > 0) this.#lastArranged.delete(usual);
      else this.#lastArranged.set(usual, { items: run.items, substitutes, uses });
      return this.#arrange(run, uses);
    };
    const compiling = substitutes.flatMap((prepared) => prepared.compiling ?? []);
    return compiling.length > 0 ? Promise.all(compiling).then(arrange) : arrange();
  }

  /** For a read by the host. Where there is something to wait for, that gives the failure which left it packed. */
  restore(storage: Storage): Promise<Error | undefined> | undefined {
    storage.runsInPlace = 0;
    if (storage.panels) return this.#unpack(storage).finally(() => this.#freeSpares());
    storage.streak = undefined;
    return undefined;
  }

  /**
   * A product that would read a packed tensor in place takes its plan over panels, if those are the same panels. So does
   * one that reads the whole of a reused tensor, which is then packed.
   */
  #preferPanels(run: PendingRun): Prepared[] {
    let items: Map<ScheduleItem, Prepared | Error> | undefined;
    const substitutes = new Set<Prepared>();
    for (const [item, prepared] of run.items) {
      if (prepared instanceof Error || !prepared.plan.overPanels) continue;
      const { packable = -1 } = prepared.plan;
      const weight = run.storages[item.inputs[packable]?.buffer ?? -1];
      const canStay = readsOnlyPanels(item, prepared, run);
      if (canStay && (weight?.runsInPlace ?? 0) <= RUNS_IN_PLACE) continue;
      const other = this.#plans.overPanels(item, prepared);
      if (!other || !readsOnlyPanels(item, other, run)) continue;
      if (canStay && other.packedReads[packable]?.inverse.sizeBytes !== weight?.sizeBytes) continue;
      (items ??= new Map(run.items)).set(item, other);
      substitutes.add(other);
    }
    if (items) run.items = items;
    return [...substitutes];
  }

  #arrange(run: PendingRun, uses: Uses): Promise<void> | undefined {
    // In a replay, one storage may be behind several buffers.
    const byStorage = new Map<Storage, PackedUse | undefined>();
    for (const { buffer, use } of uses) {
      const storage = run.storages[buffer];
      if (storage) addUse(byStorage, storage, ifWhole(use, storage));
    }
    const unpacking: Storage[] = [];
    const packing: [Storage, PackedUse][] = [];
    for (const [storage, use] of byStorage) {
      if (storage.panels && storage.panels.key !== use?.read.key) unpacking.push(storage);
      else if (this.#isDue(storage, use)) packing.push([storage, use]);
    }
    return unpacking.length + packing.length > 0 ? this.#convert(run, unpacking, packing) : undefined;
  }

  /** Counts the use, and tells whether the storage should now be packed. */
  #isDue(storage: Storage, use: PackedUse | undefined): use is PackedUse {
    if (!use) {
      storage.streak = undefined;
      return false;
    }
    const { key } = use.read;
    if (storage.streak?.key !== key)
      storage.streak = { key, runs: 0, threshold: this.#thresholds.get(key, () => ({ runs: 1 })) };
    const { streak, buffer, tensorCount, knownFailure } = storage;
    return ++streak.runs >= streak.threshold.runs && !!buffer && tensorCount > 0 && !knownFailure;
  }

  async #convert(run: PendingRun, unpacking: Storage[], packing: [Storage, PackedUse][]): Promise<void> {
    for (const storage of unpacking) {
      const failure = await this.#unpack(storage);
      if (!failure) continue;
      const touches = ({ inputs, outputs }: ScheduleItem): boolean =>
        [...inputs, ...outputs].some(({ buffer }) => run.storages[buffer] === storage);
      run.items = new Map([...run.items].map(([item, old]) => [item, touches(item) ? failure : old]));
    }
    let [first, batchBytes] = [0, 0];
    for (const [at, [{ sizeBytes }]] of packing.entries()) {
      batchBytes += sizeBytes;
      if (batchBytes < BATCH_BYTES && at < packing.length - 1) continue;
      await this.#pack(run.graph, packing.slice(first, at + 1));
      [first, batchBytes] = [at + 1, 0];
    }
    this.#freeSpares();
  }

  /** A tensor whose packing fails stays as it was, and the run packs it again. */
  async #pack(graph: Graph, batch: readonly [Storage, PackedUse][]): Promise<void> {
    const { executor, pool } = this.#parts;
    const made = batch.map(([storage, { item, prepared, read }]) => {
      const kept = storage.workspace(read.key)?.retain();
      const workspace = kept ?? executor.pack({ graph, item }, prepared, read, storage);
      return { storage, panels: { key: read.key, inverse: read.inverse, workspace } };
    });
    await this.#settle();
    for (const { storage, panels } of made) {
      if (!panels.workspace.failure && storage.buffer) {
        this.#spares.push(storage.buffer);
        storage.keepOnly(panels, pool);
      }
      panels.workspace.release(pool);
    }
  }

  async #unpack(storage: Storage): Promise<Error | undefined> {
    const { context, policy, executor, submitter, pool } = this.#parts;
    const { panels } = storage;
    if (!panels) return undefined;
    const { key, inverse, workspace } = panels;
    const graph = unpackGraph(key, inverse, workspace.sizeBytes, policy.snapshotGenerated("unpack"));
    const executable = new Executable(schedule(graph, context), this.#plans);
    const { items, compiling } = executable.prepare();
    await Promise.all(compiling);

    const copy = new Storage(storage.sizeBytes).retain();
    executor.run(graph, executable.schedule, items, [workspace.retain(), copy.retain()]);
    await this.#settle();
    const failure = copy.failure?.error;
    if (failure) submitter.failures.withdraw(failure);
    else {
      if (workspace.buffer) this.#spares.push(workspace.buffer);
      storage.takeBuffer(copy, pool);
    }
    copy.release(pool);
    return failure;
  }

  #settle(): Promise<void> {
    const { submitter } = this.#parts;
    submitter.submit();
    this.#freeSpares();
    return submitter.settled;
  }

  #freeSpares(): void {
    this.#parts.pool.freeIfIdle(this.#spares);
    this.#spares = [];
  }
}
