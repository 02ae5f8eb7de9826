// From an IR kernel to a pipeline: machine code in executable pages of its own.

import type { Kernel, Size3 } from "@samebit/kernel/ir";
import {
  costOf,
  costOutline,
  DeviceError,
  type CompileOptions,
  type CostOutline,
  type Pipeline,
} from "@samebit/plugin-api";
import type { Architecture } from "./architecture.js";
import type { CompiledKernel } from "./compiled-kernel.js";
import type { Mapping } from "./resources.js";

export interface Target {
  readonly architecture: Architecture;
  readonly set: string;
}

export interface NativePipeline extends Pipeline {
  readonly address: number;
  readonly scratchBytes: number;
  /** For each binding. */
  readonly writable: readonly boolean[];
  /** A guess at a launch's time on one core, in nanoseconds. It is infinite where that depends on the data. */
  readonly cost: (scalars: Uint32Array, grid: Size3) => number;
}

/** Places code in a device. */
export interface Loader {
  load(code: Uint8Array): Mapping;
  unload(code: Mapping): void;
}

export function translate(kernel: Kernel, { architecture, set }: Target): CompiledKernel {
  try {
    return architecture.compile(kernel, set);
  } catch (cause) {
    const message = `The kernel ${kernel.name} did not compile for ${set}: ${String(cause)}`;
    throw new DeviceError("compile-failed", message, { cause });
  }
}

/** A pipeline that is not yet in a device, as plain data. */
export interface Image extends Omit<CompiledKernel, "listing"> {
  readonly writable: readonly boolean[];
  readonly outline: CostOutline;
}

export function imageOf(kernel: Kernel, { keep }: CompileOptions, target: Target): Image {
  const compiled = translate(kernel, target);
  const { code, scratchBytes, statistics } = compiled;
  keep?.("s", compiled.listing());
  keep?.("bin", code);
  return {
    code,
    scratchBytes,
    statistics,
    writable: kernel.buffers.map(({ writable }) => writable),
    outline: costOutline(kernel, target.architecture.registerLanes(target.set)),
  };
}

export function load(
  { code, scratchBytes, statistics, writable, outline }: Image,
  loader: Loader,
): NativePipeline {
  const cost = costOf(outline);
  const mapping = loader.load(code);
  return {
    address: mapping.address,
    scratchBytes,
    writable,
    cost,
    statistics: { ...statistics, codeBytes: code.length, scratchBytes },
    release: () => loader.unload(mapping),
  };
}
