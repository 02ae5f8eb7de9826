// The words of a line, in formats whose header says what each must be.

import { type Place, plural, quote, Refusal } from "../errors.js";
import type { DType } from "../matrix.js";
import { parseNumber } from "./numbers.js";

export function checkWordCount(words: string[], expected: number, line: number): void {
  if (words.length === expected) return;
  const column = Math.min(words.length, expected) + 1;
  throw new Refusal(`expected ${plural(expected, "number")}, but found ${words.length}`, { line, column });
}

export function parseWhole(word: string, what: string, min: number, max: number, place: Place): number {
  const value = /^\+?\d+$/.test(word) ? Number(word) : NaN;
  if (value >= min && value <= max) return value;
  throw new Refusal(`the ${what} ${quote(word)} must be a whole number from ${min} to ${max}`, place);
}

export function parseReal(word: string, dtype: DType | undefined, place: Place): number {
  const value = parseNumber(word, dtype, place);
  if (value === undefined) throw new Refusal(`${quote(word)} is not a number`, place);
  return value;
}

export function parseInteger(word: string, dtype: DType | undefined, place: Place): number {
  const value = parseReal(word, dtype, place);
  if (!Number.isInteger(Number(word))) {
    throw new Refusal(`${quote(word)} is not an integer, as the header says it is`, place);
  }
  if (dtype === undefined && /^[+-]?\d{16,}$/.test(word) && BigInt(word) !== BigInt(value)) {
    throw new Refusal(`${quote(word)} does not fit f64 exactly; ask for a dtype to round it`, place);
  }
  return value;
}
