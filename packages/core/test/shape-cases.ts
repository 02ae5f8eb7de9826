// Seeded tensors in awkward layouts, and their comparison with an oracle's arrays.

import { expect } from "vitest";
import { broadcastTo, slice, transpose, type DType, type Runtime, type Tensor } from "../src/index.js";
import { edgeValues, generator, upload, valuesOf } from "./element-values.js";

export const range = (length: number) => Array.from({ length }, (_, at) => at);

export class Draws {
  readonly random: () => number;

  constructor(
    readonly runtime: Runtime,
    seed: number,
  ) {
    this.random = generator(seed);
  }

  /** Both ends can come. */
  between(least: number, most: number): number {
    return least + Math.floor(this.random() * (most - least + 1));
  }

  oneOf<T>(values: readonly T[]): T {
    return values[this.between(0, values.length - 1)];
  }

  shape(rank: number, lengths = [0, 1, 1, 2, 2, 3, 3, 4, 5, 7]): number[] {
    return range(rank).map(() => this.oneOf(lengths));
  }

  /** Some distinct axes in any order, of which some count from the end. */
  axes(rank: number, count = this.between(0, rank)): number[] {
    const unused = range(rank);
    return range(count).map(
      () => unused.splice(this.between(0, unused.length - 1), 1)[0] - this.oneOf([0, rank]),
    );
  }

  /** Half are dense. The others are transposed, with axes that are stepped, reversed or broadcast. */
  tensor(dtype: DType, shape: readonly number[], value?: () => number): Tensor {
    const edges = edgeValues(dtype);
    const dense = (lengths: readonly number[]) => {
      const values = range(lengths.reduce((a, b) => a * b, 1)).map(value ?? (() => this.oneOf(edges)));
      return upload(this.runtime, dtype, values, lengths);
    };
    if (this.between(0, 1)) return dense(shape);
    const steps = shape.map(() => this.oneOf([1, 1, 2, -1, -2, 0]));
    const stored = transpose(dense(shape.map((n, axis) => n * Math.abs(steps[axis]) + 1).toReversed()));
    const ranges = steps.map((step) => (step === 0 ? {} : step > 0 ? { start: 1, step } : { end: 0, step }));
    return broadcastTo(slice(stored, ranges), shape);
  }
}

export async function expectSame(tensor: Tensor, expected, what: string): Promise<void> {
  expect({ shape: tensor.shape, values: await valuesOf(tensor) }, what).toEqual({
    shape: expected.shape,
    values: expected.values,
  });
}
