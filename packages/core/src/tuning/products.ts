// The products that a program asks to have tuned.

import { elementBytes } from "@samebit/kernel/ir";
import { denseView, productType, type MatmulShapeClass } from "@samebit/generators";
import type { Engine } from "../execute/engine.js";
import { invalid } from "../errors.js";
import { productLayout } from "../operations/matmul/layout.js";
import { checkOptions, type Fields } from "../operations/parameters.js";
import type { DType } from "../memory/host-data.js";
import { checkShape } from "../graph/layout.js";

/** `[m, k]` by `[k, n]`, with the options of `matmul`. */
export interface TuneProduct {
  readonly m: number;
  readonly n: number;
  readonly k: number;
  /** Pairs of matrices; 1 when left out. Batches that share their B count as rows: multiply them into `m`. */
  readonly batches?: number | undefined;
  /** f32 when left out. */
  readonly dtype?: DType | undefined;
  readonly transposeA?: boolean | undefined;
  readonly transposeB?: boolean | undefined;
}

export type Product = { readonly [K in keyof TuneProduct]-?: NonNullable<TuneProduct[K]> };

const PRODUCT: Fields = {
  m: "unchecked",
  n: "unchecked",
  k: "unchecked",
  batches: "unchecked",
  dtype: "dtype",
  transposeA: "flag",
  transposeB: "flag",
};

export function checkProduct(engine: Engine, given: TuneProduct): Product {
  checkOptions("tune", given, PRODUCT);
  const { m, n, k, batches = 1, dtype = "f32", transposeA = false, transposeB = false } = { ...given };
  if (![batches, m, n, k].every((size) => Number.isInteger(size) && size > 0))
    throw invalid("tune", "a product's `m`, `n`, `k` and `batches` are whole numbers from 1");
  if (dtype === "bool") throw invalid("tune", "bool has no product");
  const arrays = [
    [m, k, dtype],
    [k, n, dtype],
    [m, n, productType(dtype)],
  ] as const;
  for (const [rows, columns, type] of arrays) {
    checkShape("tune", [batches, rows, columns]);
    engine.checkTensor("tune", type, batches * rows * columns * elementBytes[type]);
  }
  return { m, n, k, batches, dtype, transposeA, transposeB };
}

export function shapeClassOf({ m, n, k, batches, dtype, transposeA, transposeB }: Product): MatmulShapeClass {
  const a = denseView(dtype, transposeA ? [batches, k, m] : [batches, m, k]);
  const b = denseView(dtype, transposeB ? [batches, n, k] : [batches, k, n]);
  return productLayout(a, b, transposeA, transposeB).shapeClass;
}
