// What a library must do to take part, and the loading of those that are installed apart from the workspace.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { elementCount, operandShapes, operandValues, type HostArray } from "../data.js";
import { convolutionShapes } from "../layers.js";
import type { DataType, LibraryInfo, Product, Sample, Task } from "../protocol.js";

/** A task whose operands are on the device. */
export interface Job {
  /** Starts one run. A library that cannot queue gives a promise. */
  run(): unknown;
  /** Waits for every run. */
  finish(): Promise<unknown>;
  /** The last run's result. */
  read(): Promise<ArrayLike<number>>;
  /** Some of its elements, from a library that does not read them out of the whole. */
  sample?(indices: readonly number[]): Promise<Sample[]>;
  /** Kernels given to the device so far, from a library that could drop work whose result nothing reads. */
  launchCount?(): number;
  release(): unknown;
  readonly openMs?: number;
  readonly variant?: string | undefined;
}

export interface Library extends LibraryInfo {
  prepare(task: Task): Job | Promise<Job>;
}

const folder = new URL("../../peers/", import.meta.url);
export const peers = createRequire(folder);

/** Gives the package's version. */
export function checkInstalled(name: string): string {
  const manifest = `./node_modules/${name}/package.json`;
  if (!existsSync(new URL(manifest, folder))) throw new Error(`${name} is not installed`);
  return (peers(manifest) as { version: string }).version;
}

/** For a product, a convolution, or an operation on one matrix. */
export function operandsOf(task: Task): HostArray[] {
  const operand = (which: 0 | 1, shape: number[], dtype?: DataType): HostArray => ({
    values: operandValues(which, elementCount(shape), dtype),
    shape,
  });
  if (task.kind === "conv") {
    const { image, weights } = convolutionShapes(task);
    return [operand(0, image), operand(1, weights)];
  }
  if (task.kind !== "product" && "n" in task) return [operand(0, [task.m, task.n])];
  const product = asProduct(task);
  const [a, b] = operandShapes(product);
  return [operand(0, a), operand(1, b, product.weightType)];
}

export function asProduct(task: Task): Product {
  if (task.kind !== "product") throw new Error(`it does not run ${task.kind}`);
  return task;
}
