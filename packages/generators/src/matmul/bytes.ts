// A product of u8 and i8 is planned as a product of words. Each word holds four neighbours along K, and the multiply-add
// is `dotBytes`. Integer sums are exact in any order, so every variant serves as it is.

import type { ElementType } from "@samebit/kernel/ir";
import { range } from "../lists.js";
import { inputAt, programOf } from "../operators/define.js";
import type { ElementProgram } from "../elementwise/program.js";
import type { View } from "../plan.js";
import type { Operand, Strided } from "./arrays.js";

export const WORD_BYTES = 4;

export const mixesBytes = (a: ElementType, b: ElementType): boolean =>
  (a === "u8" && b === "i8") || (a === "i8" && b === "u8");

/** Whether the bytes along the last axis are aligned words. */
export function liesInWords({ offset, strides }: Pick<View, "offset" | "strides">): boolean {
  return strides.at(-1) === 1 && [offset, ...strides.slice(0, -1)].every((count) => count % WORD_BYTES === 0);
}

const JOIN = programOf("join bytes", () => ({
  inputs: range(WORD_BYTES).map(() => "u8"),
  arguments: [],
  output: "i32",
  emit: (values) =>
    range(WORD_BYTES)
      .map((at) => inputAt(values, at).shl(8 * at))
      .reduce((word, byte) => word.or(byte))
      .bitcast("i32"),
}));

/** Whether its words are put together from four views of one array. */
export const joinsBytes = ({ prologue }: Operand): boolean => prologue?.program === JOIN;

/** The words of an array of bytes: read as they lie where they can be, and otherwise joined in the loads. */
export function wordsOf(array: Strided, k: number): Operand {
  const { offset, strides, type } = array;
  const bytes = type === "u8" ? "u8" : "i8";
  if (k === 0 || liesInWords(array)) {
    const inWords = strides.map((stride) => stride / WORD_BYTES).with(-1, Math.min(k, 1));
    return {
      type: "i32",
      bytes,
      arrays: [{ ...array, type: "i32", offset: offset / WORD_BYTES, strides: inWords }],
    };
  }
  const step = strides.at(-1) ?? 0;
  const arrays = range(WORD_BYTES).map((at): Strided => ({
    ...array,
    type: "u8",
    offset: offset + at * step,
    strides: strides.with(-1, WORD_BYTES * step),
  }));
  return { type: "i32", bytes, arrays, prologue: { program: JOIN, words: [] } };
}

/** Fills the rest of a line's last word. */
export const zeroProgram = (type: ElementType): ElementProgram =>
  programOf(`zero ${type}`, () => ({
    inputs: [],
    arguments: [],
    output: type,
    emit: ({ index }) => index.like(0).cast(type === "i8" ? "i32" : "u32"),
  }));
