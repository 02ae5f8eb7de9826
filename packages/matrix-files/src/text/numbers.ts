// Numbers written in decimal, and the list that gathers them until the matrix's size is certain.

import { createConverter } from "../converter.js";
import { type Place, quote, Refusal } from "../errors.js";
import type { DType, Matrix, MatrixData } from "../matrix.js";
import type { Reading } from "../reading.js";
import { breakTie } from "../rounding.js";

const PLAIN = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;
const SPECIAL = /^([+-]?)(?:(inf|infinity|∞)|nan)$/i;

/** The exact decimal form of any f64 is shorter. */
const MAX_NUMBER_LENGTH = 2000;

/** Rewrites Fortran's D exponent and the typographic minus sign. */
function normalizeSpelling(text: string): string {
  return text.replaceAll("\u2212", "-").replace(/(?<=[\d.])d/i, "e");
}

export function isNumber(text: string): boolean {
  if (PLAIN.test(text)) return true;
  const spelling = normalizeSpelling(text);
  return PLAIN.test(spelling) || SPECIAL.test(spelling);
}

/** The sign of the decimal `text` minus `value`, exactly. `value` is finite, nonzero and nearest to it. */
function decimalExcess(text: string, value: number): number {
  const [significand = "", exponent = "0"] = text.toLowerCase().split("e");
  const [whole = "", fraction = ""] = significand.split(".");
  const tens = BigInt(exponent) - BigInt(fraction.length);
  let twos = 0n;
  let scaled = value;
  for (; !Number.isInteger(scaled); scaled *= 2) twos++;
  const decimal = (BigInt(whole + fraction) << twos) * 10n ** (tens > 0n ? tens : 0n);
  return Math.sign(Number(decimal - BigInt(scaled) * 10n ** (tens < 0n ? -tens : 0n)));
}

/**
 * An f64 that rounds to `dtype` as the decimal itself would, or undefined if `text` is not a number.
 * With no `dtype`, a number beyond f64's range is refused.
 */
export function parseNumber(text: string, dtype: DType | undefined, place: Place): number | undefined {
  if (text.length > MAX_NUMBER_LENGTH) {
    throw new Refusal(
      `${quote(text)} is longer than a number may be (${MAX_NUMBER_LENGTH} characters)`,
      place,
    );
  }
  if (!PLAIN.test(text)) {
    const spelling = normalizeSpelling(text);
    if (PLAIN.test(spelling)) return parseNumber(spelling, dtype, place);
    const special = SPECIAL.exec(spelling);
    if (!special) return undefined;
    return special[2] === undefined ? NaN : Number(`${special[1] ?? ""}Infinity`);
  }
  const value = Number(text);
  if (dtype !== undefined) return breakTie(value, dtype, () => decimalExcess(text, value));
  if (!Number.isFinite(value) || (value === 0 && /^[+\-0.]*[1-9]/.test(text))) {
    throw new Refusal(`${quote(text)} is outside the range of f64; ask for a dtype to round it`, place);
  }
  return value;
}

const BLOCK_LENGTH = 2 ** 14;

/** Grows with what the file really holds, never with what it claims, and never copies. */
export class NumberList {
  length = 0;
  #dropped = 0;
  readonly #blocks: Float64Array[] = [];
  #last = new Float64Array(0);

  push(value: number): void {
    const offset = (this.#dropped + this.length++) % BLOCK_LENGTH;
    if (offset === 0) this.#blocks.push((this.#last = new Float64Array(BLOCK_LENGTH)));
    this.#last[offset] = value;
  }

  at(index: number): number {
    const position = this.#dropped + index;
    return this.#blocks[Math.floor(position / BLOCK_LENGTH)]?.[position % BLOCK_LENGTH] ?? NaN;
  }

  dropFirst(count: number): void {
    this.#dropped += count;
    this.length -= count;
  }
}

/** Row-major numbers from text, as the type that was asked for. */
export function toMatrix(
  values: NumberList | MatrixData,
  shape: readonly number[],
  reading: Reading,
): Matrix {
  const dtype = reading.dtype ?? "f64";
  if (dtype === "f64" && values instanceof Float64Array) return { dtype, shape, data: values };
  const converter = createConverter(dtype, shape, reading);
  for (let index = 0; index < values.length; index++) converter.put(index, values.at(index) ?? NaN);
  return converter.finish();
}
