// A quantised B: words of codes, scales and perhaps zero points, each with a row for every column of the product. The
// kernels decode them where they load B, and a processor first packs each into panels of its own.

import type { View } from "../plan.js";
import { WORD_BYTES } from "./bytes.js";
import type { QuantisedFormat, Strided } from "./arrays.js";

export interface QuantisedWeights {
  readonly format: QuantisedFormat;
  /** The codes, the scales and the zero points, as `[n, stored]` with dense rows. The codes are bytes that `liesInWords`. */
  readonly arrays: readonly View[];
}

/** With such rows, one panel of any of the arrays fits a workspace. */
export const MAX_QUANTISED_LENGTH = 2 ** 18;

export const codesPerWord = ({ bits }: QuantisedFormat): number => (8 * WORD_BYTES) / bits;

/** The steps along K that can be decoded together, from one word and one scale. */
export function stepsTogether(format: QuantisedFormat): number {
  return (format.blockSize ?? 0) % codesPerWord(format) === 0 ? codesPerWord(format) : 1;
}

/** Over a box with so many axes, from `firstSlot` on. */
export function quantisedArrays({ arrays }: QuantisedWeights, rank: number, firstSlot: number): Strided[] {
  return arrays.map(({ type, offset, shape: [n = 0, length = 0], strides: [stride = 0] }, at) => {
    const unit = at === 0 ? WORD_BYTES : 1;
    return {
      slot: firstSlot + at,
      type: at === 0 ? "u32" : type === "i8" ? "u8" : type,
      offset: Math.floor(offset / unit),
      strides: [...new Array<number>(rank - 2).fill(0), n > 1 ? Math.floor(stride / unit) : 0, 1],
      run: { stored: Math.ceil(length / unit), first: 0 },
    };
  });
}
