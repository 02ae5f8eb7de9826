// From a submission's launches to a job: its steps, and the memory that they need beside their buffers.

import type { Launch, Pipeline } from "@samebit/plugin-api";
import { aligned, type Block, type Heap } from "./heap.js";
import { PanelCache, type PanelRequest, type Panels } from "./panel-cache.js";
import { recordBytes } from "./pool.js";
import type { Job, Step } from "./step.js";

/** What a launch may ask for while its steps are made. */
export interface JobBuilder {
  add(step: Step): void;
  /** The address of memory that lasts until the launch's last step. */
  workspace(sizeBytes: number): number;
  panels(request: PanelRequest): Panels | undefined;
  /** It must be told of each buffer that the launch may write. */
  writes(buffer: Block): void;
}

export interface CpuPipeline extends Pipeline {
  plan(launch: Omit<Launch<Block>, "pipeline">, job: JobBuilder): void;
}

export interface PlannedJob extends Job {
  /** For each launch, the index just past its last step. */
  readonly launchEnds: readonly number[];
  /** What it uses besides its launches' buffers and its programs' code. */
  readonly blocks: readonly Block[];
}

class Builder implements JobBuilder {
  readonly steps: Step[] = [];
  readonly blocks: Block[] = [];
  /** Launches run one after another, so they can all use the largest that any has asked for. */
  readonly workspaces: Block[] = [];
  tableBytes = 0;
  scratchBytes = 0;
  readonly #heap: Heap;
  readonly #cache: PanelCache | undefined;

  constructor(heap: Heap, cache: PanelCache | undefined) {
    this.#heap = heap;
    this.#cache = cache;
  }

  add(step: Step): void {
    this.steps.push(step);
    this.tableBytes += recordBytes(step);
    this.scratchBytes = Math.max(this.scratchBytes, step.scratchBytes);
  }

  workspace(sizeBytes: number): number {
    let block = this.workspaces.find((held) => held.sizeBytes >= sizeBytes);
    if (!block) {
      block = this.#heap.allocate(sizeBytes);
      this.workspaces.push(block);
      this.blocks.push(block);
    }
    return block.address;
  }

  panels(request: PanelRequest): Panels | undefined {
    const panels = this.#cache?.find(request);
    if (panels) this.blocks.push(panels.block);
    return panels;
  }

  writes(buffer: Block): void {
    this.#cache?.invalidate(buffer);
  }
}

export class Planner {
  readonly cache: PanelCache;
  readonly #heap: Heap;
  readonly #threads: number;
  /** Holds the running job's table and scratch. Jobs run one at a time, so they share it. */
  #jobBlock: Block | undefined;

  constructor(heap: Heap, threads: number) {
    this.cache = new PanelCache(heap);
    this.#heap = heap;
    this.#threads = threads;
  }

  /** `cached` may be false only while the cache is empty. */
  plan(launches: readonly Launch<Block, CpuPipeline>[], cached: boolean): PlannedJob {
    const builder = new Builder(this.#heap, cached ? this.cache : undefined);
    try {
      const launchEnds: number[] = [];
      for (const launch of launches) {
        launch.pipeline.plan(launch, builder);
        launchEnds.push(builder.steps.length);
      }
      const { steps, blocks, tableBytes } = builder;
      const scratchBytes = aligned(builder.scratchBytes);
      const jobBlock = this.#jobBlockOf(Math.max(1, tableBytes + scratchBytes * this.#threads));
      blocks.push(jobBlock);
      return {
        steps,
        codeAddresses: steps.map(({ program }) => program.code.address),
        tableAddress: jobBlock.address,
        scratchAddress: jobBlock.address + tableBytes,
        scratchBytes,
        launchEnds,
        blocks,
      };
    } catch (error) {
      // The job would have filled some of the panels.
      this.cache.clear();
      throw error;
    } finally {
      for (const block of builder.workspaces) this.#heap.free(block);
    }
  }

  /** Frees all that it holds between jobs. */
  trim(): void {
    this.cache.clear();
    this.#freeJobBlock();
  }

  #jobBlockOf(sizeBytes: number): Block {
    if (this.#jobBlock && this.#jobBlock.sizeBytes < sizeBytes) this.#freeJobBlock();
    return (this.#jobBlock ??= this.#heap.allocate(sizeBytes));
  }

  #freeJobBlock(): void {
    if (this.#jobBlock) this.#heap.free(this.#jobBlock);
    this.#jobBlock = undefined;
  }
}
