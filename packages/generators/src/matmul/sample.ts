// A product of any size whose every element the host knows. A's rows repeat, and so do B's columns, with two
// small prime periods, so only a few sums are computed. The values are random, and of mixed magnitudes, so a
// sum in another order, or with an unfused multiply, comes out differently.

import { fit, fmaF32, fmaF64 } from "@samebit/kernel/internal";
import { computeType, isFloat, narrowBf16, narrowF16, widenBf16, widenF16 } from "@samebit/kernel/ir";
import type { ElementType } from "@samebit/kernel/ir";
import { MATMUL_CHUNK_LENGTH } from "@samebit/plugin-api";
import { pick, range } from "../lists.js";

export interface SampleSum {
  /** The bits that the definition gives. */
  readonly value: number;
  /** The sum in f64, and that of the products' magnitudes, for judging matrix units. */
  readonly precise: number;
  readonly magnitude: number;
}

export interface SampleProduct {
  /** Each has K values, exact in the type. Row `i` of A is `rows[i % rows.length]`; B's columns likewise. */
  readonly rows: readonly Float64Array[];
  readonly columns: readonly Float64Array[];
  /** By row, then column, with the same periods. */
  readonly sums: readonly (readonly SampleSum[])[];
}

export const [ROW_PERIOD, COLUMN_PERIOD] = [11, 7];
const FRACTION_BITS: Partial<Record<ElementType, number>> = { f64: 31, f32: 23, f16: 10, bf16: 7 };

export function sampleValues(type: ElementType, count: number, seed: number): Float64Array {
  let state = Math.imul(seed, 0x9e3779b1);
  const word = (): number => {
    state ^= state << 13;
    state ^= state >>> 17;
    return (state ^= state << 5) >>> 0;
  };
  const bits = FRACTION_BITS[type];
  return new Float64Array(count).map(() => {
    if (type === "bool") return word() >>> 31;
    if (type === "u32" || type === "u8") return word() >>> (type === "u8" ? 24 : 0);
    if (bits === undefined) return word() >> (type === "i8" ? 24 : 0);
    // From 2⁴ to 2¹²: within f16, and large enough that an error in a sum's last place is about 1.
    const [fraction, rest] = [(word() >>> (32 - bits)) / 2 ** bits, word()];
    return (rest & 8 ? -1 : 1) * (1 + fraction) * (16 << (rest & 7));
  });
}

export function sampleSum(type: ElementType, row: Float64Array, column: Float64Array): SampleSum {
  const wrap = (sum: number): number => (type === "u32" ? sum >>> 0 : sum | 0);
  const [fma, round] =
    type === "f64"
      ? [fmaF64, Number]
      : type in FRACTION_BITS
        ? [fmaF32, Math.fround]
        : [(a: number, b: number, sum: number) => wrap(Math.imul(a, b) + sum), wrap];
  let [value, chunk, precise, magnitude] = [0, 0, 0, 0];
  row.forEach((a, at) => {
    const b = column[at] ?? NaN;
    if (at % MATMUL_CHUNK_LENGTH === 0) [value, chunk] = [round(value + chunk), 0];
    chunk = fma(a, b, chunk);
    precise += a * b;
    magnitude += Math.abs(a * b);
  });
  return { value: round(value + chunk), precise, magnitude };
}

export function sampleProduct(type: ElementType, m: number, n: number, k: number): SampleProduct {
  const rows = range(Math.min(m, ROW_PERIOD)).map((at) => sampleValues(type, k, 1 + at));
  const columns = range(Math.min(n, COLUMN_PERIOD)).map((at) => sampleValues(type, k, 101 + at));
  return { rows, columns, sums: rows.map((row) => columns.map((column) => sampleSum(type, row, column))) };
}

/** The item that stands at `index` of a sample's rows, columns or sums. */
export const repeated = <T>(items: readonly T[], index: number): T => pick(items, index % items.length);

/** To the nearest value of the type, by way of f32 for f16 and bf16. */
export function rounded(type: ElementType, value: number): number {
  if (type === "f16") return widenF16(narrowF16(Math.fround(value)));
  if (type === "bf16") return widenBf16(narrowBf16(Math.fround(value)));
  return fit[computeType(type)](value);
}

/** For a prologue's arguments, and an operand's arrays other than the main one. A float is one that products must round. */
export const fixedValue = (type: ElementType): number => rounded(type, isFloat(type) ? 1.3 : 3);
