// Turns launches into one compute pass. All their scalars go up in one write, to one uniform buffer that each
// dispatch sees at an offset of its own. So a bind group depends on the buffers alone, and can be reused.

import type { Launch } from "@samebit/plugin-api";
import type { WebgpuPipeline } from "./compile.js";
import type { WebgpuBuffer } from "./errors.js";
import { USAGE } from "./usage.js";

export type WebgpuLaunch = Launch<WebgpuBuffer, WebgpuPipeline>;

/** No device needs a coarser alignment. The first word of a slot stays zero. */
const SLOT_BYTES = 256;
export const MAX_SCALAR_BYTES = SLOT_BYTES - 4;

const LAUNCHES_PER_PASS = 1024;
const MAX_BIND_GROUPS = 4096;

/** Two 64-bit timestamps. */
export const TIMING_BYTES = 16;

export class Encoder {
  readonly #device: GPUDevice;
  readonly #words = new Uint32Array((LAUNCHES_PER_PASS * SLOT_BYTES) / 4);
  readonly #groups = new Map<string, GPUBindGroup>();
  #scalars: GPUBuffer | undefined;
  #queries: GPUQuerySet | undefined;

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  /** Whether the next submission has to make the uniform buffer. */
  get allocates(): boolean {
    return !this.#scalars;
  }

  /** With `timings`, each launch has a pass of its own, whose start and end are written there. */
  submit(launches: readonly WebgpuLaunch[], timings: GPUBuffer | undefined): void {
    for (let first = 0; first < launches.length; first += LAUNCHES_PER_PASS) {
      const batch = launches.slice(first, first + LAUNCHES_PER_PASS);
      const commands = this.#device.createCommandEncoder();
      if (timings) {
        const querySet = this.#timePasses(commands, batch);
        commands.resolveQuerySet(querySet, 0, 2 * batch.length, timings, first * TIMING_BYTES);
      } else this.#pass(commands.beginComputePass(), batch, 0);
      // The queue orders this write after the dispatches that read the last one.
      const { queue } = this.#device;
      queue.writeBuffer(this.#scalarBuffer, 0, this.#words, 0, (batch.length * SLOT_BYTES) / 4);
      queue.submit([commands.finish()]);
    }
  }

  /** A failure may have left invalid objects here. */
  reset(): void {
    this.#groups.clear();
    this.#scalars?.destroy();
    this.#queries?.destroy();
    this.#scalars = this.#queries = undefined;
  }

  get #scalarBuffer(): GPUBuffer {
    const size = this.#words.byteLength;
    return (this.#scalars ??= this.#device.createBuffer({ size, usage: USAGE.uniform | USAGE.copyTo }));
  }

  #timePasses(commands: GPUCommandEncoder, batch: readonly WebgpuLaunch[]): GPUQuerySet {
    const count = 2 * LAUNCHES_PER_PASS;
    const querySet = (this.#queries ??= this.#device.createQuerySet({ type: "timestamp", count }));
    for (const [slot, launch] of batch.entries()) {
      const timestampWrites = {
        querySet,
        beginningOfPassWriteIndex: 2 * slot,
        endOfPassWriteIndex: 2 * slot + 1,
      };
      this.#pass(commands.beginComputePass({ timestampWrites }), [launch], slot);
    }
    return querySet;
  }

  #pass(pass: GPUComputePassEncoder, launches: readonly WebgpuLaunch[], firstSlot: number): void {
    let current: WebgpuPipeline | undefined;
    let offsetBytes = firstSlot * SLOT_BYTES;
    for (const launch of launches) {
      const { pipeline, scalars, grid } = launch;
      if (pipeline !== current) pass.setPipeline(pipeline.handle);
      current = pipeline;
      this.#words.set(scalars, offsetBytes / 4 + 1);
      pass.setBindGroup(0, this.#groupOf(launch), [offsetBytes]);
      pass.dispatchWorkgroups(grid[0], grid[1], grid[2]);
      offsetBytes += SLOT_BYTES;
    }
    pass.end();
  }

  /** A group of freed buffers is never asked for again, and holds no memory of theirs until it is dropped. */
  #groupOf({ pipeline: { layout }, buffers }: WebgpuLaunch): GPUBindGroup {
    let key = layout.key;
    for (const { buffer, offsetBytes, sizeBytes } of buffers)
      key += ` ${buffer.id},${offsetBytes},${sizeBytes}`;
    const known = this.#groups.get(key);
    if (known) return known;

    const resources = [
      ...buffers.map(({ buffer, offsetBytes: offset, sizeBytes: size }) => ({
        buffer: buffer.handle,
        offset,
        size,
      })),
      { buffer: this.#scalarBuffer, size: SLOT_BYTES },
    ];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const group = this.#device.createBindGroup({ layout: layout.group, entries });
    if (this.#groups.size === MAX_BIND_GROUPS) this.#groups.clear();
    this.#groups.set(key, group);
    return group;
  }
}
