// Σ (a − α)(b − β) = Σ ab − α (Σ b − Kβ) − β Σ a. So the bytes are multiplied as they are stored, and the zero points
// α and β are taken out of the sums afterwards. i32 wraps, so every term is exact modulo 2³².

import { matmul, multiply, sum, type Tensor } from "@samebit/core";
import type { Numbers } from "../types.js";
import { as, minus, type Bytes, type Operand } from "./codes.js";

export const sumsAlong = (codes: Bytes, axis: number): Numbers =>
  as(sum(codes, { axis, keepDims: true }), "i32");

/** Of matrices with one type of byte each. A's zero point is the same along a row, and B's down a column. */
export function integerProduct(a: Operand, b: Operand): Numbers {
  const depth = a.codes.shape.at(-1) ?? 0;
  const [alpha, beta] = [as(a.zero, "i32"), as(b.zero, "i32")];
  const terms: Numbers[] = [];
  if (alpha !== 0) {
    const columns = (b.sums ?? sumsAlong(b.codes, -2)) as Numbers;
    const shift = typeof beta === "number" ? Math.imul(beta, depth) : multiply(beta, depth | 0);
    terms.push(multiply(minus(columns, shift), alpha));
  }
  if (beta !== 0) terms.push(multiply((a.sums ?? sumsAlong(a.codes, -1)) as Numbers, beta));
  return terms.reduce(minus, matmul(a.codes as Tensor<"u8">, b.codes as Tensor<"i8">));
}
