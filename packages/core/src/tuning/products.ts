// The products that a program asks to have tuned.

import { elementBytes } from "@samebit/kernel/ir";
import { denseView, productType, type MatmulShapeClass } from "@samebit/generators";
import type { Engine } from "../engine.js";
import { invalid } from "../errors.js";
import { productLayout } from "../operations/matmul-layout.js";
import { checkOptionNames } from "../operations/options.js";
import { checkDType, type DType } from "../tensor/host-data.js";
import { checkShape } from "../tensor/layout.js";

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

export function checkProduct(engine: Engine, given: TuneProduct): Product {
  checkOptionNames("tune", given, ["m", "n", "k", "batches", "dtype", "transposeA", "transposeB"]);
  const { m, n, k, batches = 1, dtype = "f32", transposeA = false, transposeB = false } = { ...given };
  if (![batches, m, n, k].every((size) => Number.isInteger(size) && size > 0))
    throw invalid("tune", "a product's `m`, `n`, `k` and `batches` are whole numbers from 1");
  if (typeof transposeA !== "boolean" || typeof transposeB !== "boolean")
    throw invalid("tune", "`transposeA` and `transposeB` are booleans");
  if (checkDType("tune", dtype) === "bool") throw invalid("tune", "bool has no product");
  engine.checkType("tune", dtype);
  const arrays = [
    [m, k, dtype],
    [k, n, dtype],
    [m, n, productType(dtype)],
  ] as const;
  for (const [rows, columns, type] of arrays) {
    checkShape("tune", [batches, rows, columns]);
    // It takes no memory, and refuses what no buffer holds.
    engine.reserve("tune", batches * rows * columns * elementBytes[type]);
  }
  return { m, n, k, batches, dtype, transposeA, transposeB };
}

export function shapeClassOf({ m, n, k, batches, dtype, transposeA, transposeB }: Product): MatmulShapeClass {
  const a = denseView(dtype, transposeA ? [batches, k, m] : [batches, m, k]);
  const b = denseView(dtype, transposeB ? [batches, n, k] : [batches, k, n]);
  return productLayout(a, b, transposeA, transposeB).shapeClass;
}
