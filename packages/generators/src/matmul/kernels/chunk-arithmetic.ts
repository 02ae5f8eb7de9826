// How a processor core sums one chunk. Where every product is exact, other instructions than the definition's give
// the same bits in less time.

import type { Expr } from "@samebit/kernel/internal";
import type { ProductType } from "../problem.js";
import type { GeneratedVariant, SerialVariant } from "../variant.js";

export interface ChunkArithmetic {
  /** Of the factors and the chunk's sums. */
  readonly type: ProductType;
  /** From an operand's widened element. */
  readonly factor: (element: Expr) => Expr;
  readonly multiplyAdd: (a: Expr, b: Expr, sum: Expr) => Expr;
  /** From a chunk's sum to the product's type. */
  readonly total: (sum: Expr) => Expr;
}

/** One step along K, by the product's definition. */
export function multiplyAddOf({ bytes }: GeneratedVariant): ChunkArithmetic["multiplyAdd"] {
  if (!bytes) return (a, b, sum) => a.fma(b, sum);
  return (a, b, sum) => (bytes === "u8" ? a.apply("dotBytes", [b, sum]) : b.apply("dotBytes", [a, sum]));
}

export function chunkArithmetic(type: ProductType, variant: SerialVariant): ChunkArithmetic {
  const own: ChunkArithmetic = {
    type,
    factor: (element) => element,
    multiplyAdd: multiplyAddOf(variant),
    total: (sum) => sum,
  };
  switch (variant.shortcut) {
    case undefined:
      return own;
    case "unfused":
      return { ...own, multiplyAdd: (a, b, sum) => a.mul(b).add(sum) };
    case "as-f32":
      return {
        ...own,
        type: "f32",
        factor: (element) => element.apply("convert", [], "f32"),
        total: (sum) => sum.apply("convert", [], type),
      };
  }
}
