// A small quantised B whose weights the host knows, for the check of a compiled kernel.

import { elementBytes } from "@samebit/kernel/ir";
import { pick, range } from "../lists.js";
import type { KnownAnswer } from "../plan.js";
import type { Access } from "./kernels/operand.js";
import type { Operand, QuantisedFormat, Strided } from "./arrays.js";
import { codesPerWord } from "./quantised.js";
import { fixedValue, repeated, rounded, sampleValues } from "./sample.js";

/** Words of codes, and their weights. Every scale and float zero point is the `fixedValue`, and a packed one is 0. */
export function quantisedLines(
  { type, arrays }: Access,
  format: QuantisedFormat,
  seeds: readonly number[],
  k: number,
): Record<"stored" | "elements", Float64Array[]> {
  const { bits, isSigned, zeroPoints } = format;
  const [perWord, scale] = [codesPerWord(format), fixedValue(pick(arrays, 1).type)];
  const zero = zeroPoints === "float" ? scale : zeroPoints === "packed" ? 0 : zeroPoints;
  const stored = seeds.map((seed) => sampleValues("u32", Math.ceil(k / perWord), seed));
  const elements = stored.map((words) =>
    Float64Array.from(range(k), (at) => {
      const top = (words[Math.floor(at / perWord)] ?? 0) << (32 - bits * ((at % perWord) + 1));
      return rounded(type, Math.fround((isSigned ? top >> (32 - bits) : top >>> (32 - bits)) - zero) * scale);
    }),
  );
  return { stored, elements };
}

/** `array` gives the next slot's array. Every row has room for a value at each step. */
export function quantisedOperand(
  access: Access,
  { n, k }: { readonly n: number; readonly k: number },
  array: (type: Strided["type"], strides: number[]) => Strided,
): Operand & { fill(lines: readonly Float64Array[]): KnownAnswer["runs"][number] } {
  const { panel, quantised } = access;
  const width = panel ?? 1;
  const length = Math.ceil(n / width) * width * k;
  const arrays = access.arrays.map(({ type }) => ({
    ...array(type, [0, k, 1]),
    panel,
    run: { stored: k, first: 0 },
    sizeBytes: Math.ceil((length * elementBytes[type]) / 16) * 16,
  }));
  const fill = (lines: readonly Float64Array[]): KnownAnswer["runs"][number] =>
    arrays.map(({ slot, type }, place) => {
      const values = new Float64Array(length).fill(type === "u8" ? 0 : fixedValue(type));
      for (const line of place === 0 ? range(n) : []) {
        const start = (line - (line % width)) * k + (line % width);
        repeated(lines, line).forEach((word, at) => (values[start + at * width] = word));
      }
      return { slot, type, values };
    });
  return { type: access.type, arrays, quantised, fill };
}
