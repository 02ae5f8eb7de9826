// The sizes and strides that every kernel of a product takes as scalars. The planner passes a box as its
// sizes, and an array as its offset, its batch strides, and the strides that its kind has.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import { pick, range } from "../../lists.js";
import { COLUMNS, INNER, ROWS } from "../problem.js";

export type U32 = Expr<"u32">;

export const ceilDiv = (value: U32, by: U32 | number): U32 => value.add(by).sub(1).apply("quotient", [by]);

/**
 * The same value, made to depend on a step along K, which is below 2^31. A compiler then computes what follows
 * from it where it is used, and does not hold that in registers through the loop.
 */
export const unhoisted = (value: U32, step: U32): U32 => value.xor(step.shr(31));

/** The matrix axes whose strides are passed; some devices take only 32 scalars. Any other stride is taken as 1. */
export const PASSED_STRIDES = {
  left: [ROWS, INNER],
  right: [COLUMNS, INNER],
  elements: [ROWS, COLUMNS],
  rows: [ROWS],
  columns: [COLUMNS],
} as const satisfies Record<string, readonly number[]>;

export type ArrayKind = keyof typeof PASSED_STRIDES;

/** What a kernel's code assumes of a stride. */
export type KnownStride = 0 | 1 | "any";

export const knownStride = (stride: number): KnownStride => (stride === 0 || stride === 1 ? stride : "any");

/** Where a batch's matrix lies in a buffer, at run time. */
export interface Addressing {
  readonly base: U32;
  readonly rowStride: U32;
  readonly columnStride: U32;
  readonly innerStride: U32;
}

/** The box of one launch, seen from the workgroups of one batch. */
export interface BoxParameters {
  readonly m: U32;
  readonly n: U32;
  readonly k: U32;
  /** Declares the scalars of one more array. */
  readonly array: (name: string, kind: ArrayKind) => Addressing;
}

/** Declares one scalar for each of the box's sizes. `batchOf` gives this workgroup's batch, counted row-major. */
export function declareBox(k: KernelBuilder, batchRank: number, batchOf: (m: U32) => U32): BoxParameters {
  const sizes = range(batchRank + 3).map((at) => k.scalar(`size${at}`, "u32"));
  const m = pick(sizes, -3);
  const batch: U32[] = [];
  let rest = batchOf(m);
  for (let axis = batchRank - 1; axis > 0; axis--) {
    batch.unshift(rest.apply("remainder", [pick(sizes, axis)]));
    rest = rest.apply("quotient", [pick(sizes, axis)]);
  }
  batch.unshift(rest);

  return {
    m,
    n: pick(sizes, -2),
    k: pick(sizes, -1),
    array(name, kind) {
      const offset = k.scalar(`${name}Offset`, "u32");
      const base = batch.reduce(
        (sum, at, axis) => sum.add(at.mul(k.scalar(`${name}Batch${axis}`, "u32"))),
        offset,
      );
      const passed: readonly number[] = PASSED_STRIDES[kind];
      const stride = (axis: number, word: string): U32 =>
        passed.includes(axis) ? k.scalar(name + word, "u32") : k.u32(1);
      return {
        base,
        rowStride: stride(ROWS, "Row"),
        columnStride: stride(COLUMNS, "Column"),
        innerStride: stride(INNER, "Inner"),
      };
    },
  };
}

export function addressOf({ base, rowStride, columnStride }: Addressing, row: U32, column: U32): U32 {
  return base.add(row.mul(rowStride)).add(column.mul(columnStride));
}

/** Covers the indices from `start` to `end` by vectors, and then one by one. */
export function eachVector(
  k: KernelBuilder,
  lanes: Lanes,
  start: U32,
  end: U32,
  body: (at: U32, lanes: Lanes) => void,
): void {
  const whole = lanes === 1 ? start : end.sub(end.sub(start).and(lanes - 1));
  if (lanes > 1) k.for({ start, end: whole, step: lanes }, (at) => body(at, lanes));
  k.for({ start: whole, end }, (at) => body(at, 1));
}
