// The matrices W and R of a recurrent node, which are floats or codes.

import { matmul, reshape, slice, squeeze, type DType, type Tensor } from "@samebit/core";
import { elementCount } from "../../values/value.js";
import { as, opposing, plus, times, type Bytes, type Operand } from "../quantised/codes.js";
import { centredSums, integerProduct, spread } from "../quantised/integer-product.js";
import { quantiseByRange } from "../quantised/linear.js";
import type { Numbers } from "../types.js";
import type { Floats } from "./activations.js";

/** The gates lie along the last axis of the codes, and each column may have its own scale and zero point. */
export interface Quantised extends Operand {
  readonly scale: Floats;
}

export type Matrix = Floats | Quantised;

export const isQuantised = (matrix: Matrix): matrix is Quantised => "codes" in matrix;

export const rowOf = <T extends DType>(all: Tensor<T>, at: number): Tensor<T> =>
  squeeze(slice(all, { start: at, end: at + 1 }), { axis: 0 });

/** The matrix of one direction. */
export function matrixOf(all: Matrix, side: number): Matrix {
  if (!isQuantised(all)) return rowOf(all, side);
  const zero = typeof all.zero === "number" ? all.zero : rowOf(all.zero, side);
  const operand = { codes: rowOf<Bytes["dtype"]>(all.codes, side), zero };
  return { ...operand, scale: rowOf(all.scale, side), centredSums: centredSums(operand, -2) };
}

/** The gates' sums for each row of `x`. To meet codes, the whole of `x` is quantised by its range. */
export function project(x: Floats, matrix: Matrix, bias: Floats | undefined): Floats {
  if (!isQuantised(matrix)) return matmul(x, matrix, { transposeB: true, c: bias });
  const others = x.shape.slice(0, -1);
  const { codes, scale, zero } = quantiseByRange(reshape(x, [elementCount(others), x.shape.at(-1) ?? 0]));
  const sums = integerProduct(opposing({ codes, zero }, matrix.codes.dtype), matrix);
  const scaled = times(as(sums, "f32"), times(spread(scale, sums), matrix.scale)) as Numbers;
  return reshape(plus(scaled, bias ?? 0) as Floats, [...others, sums.shape[1] ?? 0]);
}
