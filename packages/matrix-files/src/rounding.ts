// Rounding an f64 to each type, and the 16-bit encodings, for which Node 20 has no array.

import type { DType, Matrix } from "./matrix.js";

const scratch = new DataView(new ArrayBuffer(8));

/** The unbiased exponent of an f64. */
function exponentOf(value: number): number {
  scratch.setFloat64(0, value);
  return ((scratch.getUint16(0) >> 4) & 0x7ff) - 1023;
}

function powerOfTwo(exponent: number): number {
  scratch.setUint32(0, (exponent + 1023) << 20);
  scratch.setUint32(4, 0);
  return scratch.getFloat64(0);
}

function nearestEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

function floatRounder(fractionBits: number, maxExponent: number): (value: number) => number {
  const overflow = powerOfTwo(maxExponent + 1);
  return (value) => {
    const spacing = powerOfTwo(Math.max(exponentOf(value), 1 - maxExponent) - fractionBits);
    const rounded = nearestEven(value / spacing) * spacing;
    return Math.abs(rounded) >= overflow ? rounded * Infinity : rounded;
  };
}

function integerRounder(min: number, max: number): (value: number) => number {
  return (value) => Math.min(max, Math.max(min, nearestEven(value))) || 0;
}

/** The nearest value of each type, ties to even. Integers saturate and take NaN to 0; bool tests for nonzero. */
export const roundTo: Record<DType, (value: number) => number> = {
  f64: (value) => value,
  f32: Math.fround,
  f16: floatRounder(10, 15),
  bf16: floatRounder(7, 127),
  i32: integerRounder(-(2 ** 31), 2 ** 31 - 1),
  u32: integerRounder(0, 2 ** 32 - 1),
  i8: integerRounder(-128, 127),
  u8: integerRounder(0, 255),
  bool: (value) => (value === 0 ? 0 : 1),
};

/**
 * Keeps a decimal or a 64-bit integer from being rounded twice on its way to `dtype`. `value` is its
 * nearest f64, which misleads the second rounding only when it lies on a tie. Then `excess` is asked
 * for the sign of the true number minus `value`, and the result is moved off the tie to that side.
 */
export function breakTie(value: number, dtype: DType, excess: () => number): number {
  if (dtype === "f64" || !Number.isFinite(value)) return value;
  const round = roundTo[dtype];
  const step = Math.abs(value) * Number.EPSILON;
  const [below, above] = [round(value - step), round(value + step)];
  if (below === above) return value;
  // A value that is merely beside a tie must not be moved onto it.
  const isTie = Number.isFinite(above - below) ? value === (below + above) / 2 : hasShortFraction(value);
  return isTie ? value + Math.sign(excess()) * step : value;
}

/** True of the tie between the largest float and infinity, and false of its neighbours. */
function hasShortFraction(value: number): boolean {
  scratch.setFloat64(0, value);
  return scratch.getUint8(7) === 0;
}

export const CANONICAL_NAN = {
  f16: 0x7e00,
  bf16: 0x7fc0,
  f32: 0x7fc00000,
  f64: 0x7ff8000000000000n,
} as const;

/** The bits of a value that f16 holds exactly. */
function encodeF16(value: number): number {
  if (Number.isNaN(value)) return CANONICAL_NAN.f16;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  if (!Number.isFinite(value)) return sign | 0x7c00;
  const exponent = Math.max(exponentOf(value), -14);
  // A normal value's leading one carries into the exponent field, which completes its bias of 15.
  return sign | (((exponent + 14) << 10) + Math.abs(value) * powerOfTwo(10 - exponent));
}

function decodeF16(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : NaN;
  return sign * (exponent === 0 ? fraction : fraction + 0x400) * powerOfTwo(Math.max(exponent, 1) - 25);
}

function encodeBf16(value: number): number {
  if (Number.isNaN(value)) return CANONICAL_NAN.bf16;
  scratch.setFloat32(0, value);
  return scratch.getUint16(0);
}

function decodeBf16(bits: number): number {
  scratch.setUint32(0, bits << 16);
  return scratch.getFloat32(0);
}

/** What a type's array stores for a value that the type holds exactly. */
export function encode(dtype: DType, value: number): number {
  if (dtype === "f16") return encodeF16(value);
  return dtype === "bf16" ? encodeBf16(value) : value;
}

/** The number that an element of a type's array stands for. */
export function decode(dtype: DType, stored: number): number {
  if (dtype === "f16") return decodeF16(stored);
  if (dtype === "bool") return stored === 0 ? 0 : 1;
  return dtype === "bf16" ? decodeBf16(stored) : stored;
}

export function valueAt({ dtype, data }: Matrix, index: number): number {
  const stored = data[index];
  if (stored === undefined) throw new RangeError(`Index ${index} is outside ${data.length} elements.`);
  return decode(dtype, stored);
}
