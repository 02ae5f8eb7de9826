// Σ (a − α)(b − β) = Σ ab − α Σ (b − β) − β Σ a, and likewise with the operands swapped. So the bytes are multiplied as they
// are stored, and the zero points are taken out of the sums afterwards. i32 wraps, so every term is exact modulo 2³².

import { broadcastTo, matmul, multiply, sum, type Tensor } from "@samebit/core";
import type { Numbers } from "../types.js";
import { as, minus, type Bytes, type Operand, type Parameter } from "./codes.js";

/** The axis of K in A, and in B. */
export type Inner = -1 | -2;

const sumsOf = (codes: Bytes, axis: Inner): Numbers => as(sum(codes, { axis, keepDims: true }), "i32");

/** Σ (code − zero) along K. */
export function centredSums({ codes, zero }: Operand, axis: Inner): Numbers {
  const depth = codes.shape.at(axis) ?? 0;
  const shift = typeof zero === "number" ? Math.imul(zero, depth) : multiply(as(zero, "i32"), depth | 0);
  return minus(sumsOf(codes, axis), shift);
}

/** Work of the product's own shape runs inside its kernel, where smaller work would take a launch. */
export const spread = (x: Parameter, { shape }: Tensor): Parameter =>
  typeof x === "number" ? x : broadcastTo(x, shape);

/** Of matrices with one type of byte each. A's zero point is the same along a row, and B's down a column. */
export function integerProduct(a: Operand, b: Operand): Numbers {
  const sides = [{ ...a, axis: -1 } as const, { ...b, axis: -2 } as const] as const;
  const [other, weights] = a.centredSums ? [sides[1], sides[0]] : sides;
  const terms: [sums: Numbers, zero: Parameter][] = [];
  if (other.zero !== 0) terms.push([weights.centredSums ?? centredSums(weights, weights.axis), other.zero]);
  if (weights.zero !== 0) terms.push([sumsOf(other.codes, other.axis), weights.zero]);
  return terms.reduce<Numbers>(
    (total, [sums, zero]) =>
      minus(total, multiply(broadcastTo(sums, total.shape), as(spread(zero, total), "i32"))),
    matmul(a.codes as Tensor<"u8">, b.codes as Tensor<"i8">),
  );
}
