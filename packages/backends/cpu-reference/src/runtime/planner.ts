// From a submission's launches to a job: its steps, and the memory that they need beside their buffers.

import type { Launch, Pipeline } from "@samebit/plugin-api";
import { aligned, type Block, type Heap } from "./heap.js";
import { recordBytes } from "./pool.js";
import type { Job, Step } from "./step.js";

export interface CpuPipeline extends Pipeline {
  stepOf(launch: Launch<Block>): Step;
}

export interface PlannedJob extends Job {
  /** Holds its table and scratch. */
  readonly block: Block;
}

export class Planner {
  readonly #heap: Heap;
  readonly #threads: number;
  /** Jobs run one at a time, so they share one block. */
  #block: Block | undefined;

  constructor(heap: Heap, threads: number) {
    this.#heap = heap;
    this.#threads = threads;
  }

  plan(launches: readonly Launch<Block, CpuPipeline>[]): PlannedJob {
    const steps = launches.map((launch) => launch.pipeline.stepOf(launch));
    let [tableBytes, scratchBytes] = [0, 0];
    for (const step of steps) {
      tableBytes += recordBytes(step);
      scratchBytes = Math.max(scratchBytes, aligned(step.scratchBytes));
    }
    const sizeBytes = Math.max(1, tableBytes + scratchBytes * this.#threads);
    if (this.#block && this.#block.sizeBytes < sizeBytes) this.trim();
    const block = (this.#block ??= this.#heap.allocate(sizeBytes));
    return {
      steps,
      codeAddresses: steps.map(({ program }) => program.code.address),
      tableAddress: block.address,
      scratchAddress: block.address + tableBytes,
      scratchBytes,
      block,
    };
  }

  /** Frees what it holds between jobs. */
  trim(): void {
    if (this.#block) this.#heap.free(this.#block);
    this.#block = undefined;
  }
}
