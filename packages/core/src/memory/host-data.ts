// Values on the host: into the bytes that a device stores, and back.

import {
  elementBytes,
  narrowBf16,
  narrowF16,
  widenBf16,
  widenF16,
  type ElementType,
} from "@samebit/kernel/ir";
import { invalid } from "../errors.js";

export type DType = ElementType;

interface HostArrays {
  f64: Float64Array<ArrayBuffer>;
  f32: Float32Array<ArrayBuffer>;
  f16: Float32Array<ArrayBuffer>;
  bf16: Float32Array<ArrayBuffer>;
  i32: Int32Array<ArrayBuffer>;
  u32: Uint32Array<ArrayBuffer>;
  i8: Int8Array<ArrayBuffer>;
  u8: Uint8Array<ArrayBuffer>;
  bool: Uint8Array<ArrayBuffer>;
}

/** What `read` gives. f16 and bf16 are widened, which is exact. */
export type DataOf<T extends DType> = HostArrays[T];

/** A JavaScript value that stands for an element of a type. */
export type Scalar<T extends DType> = Scalars[T];

// A table, because TypeScript cannot see through a conditional type while `T` is still generic.
type Scalars = { [T in DType]: T extends "bool" ? boolean : number };

export type TypedData =
  | Float64Array
  | Float32Array
  | BigInt64Array
  | BigUint64Array
  | Int32Array
  | Uint32Array
  | Int16Array
  | Uint16Array
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray;

export const STORED = {
  f64: Float64Array,
  f32: Float32Array,
  f16: Uint16Array,
  bf16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  i8: Int8Array,
  u8: Uint8Array,
  bool: Uint8Array,
} as const;

export const DTYPES = Object.keys(STORED) as readonly DType[];

const INTEGER_RANGES: Partial<Record<DType, readonly [number, number]>> = {
  i32: [-(2 ** 31), 2 ** 31 - 1],
  u32: [0, 2 ** 32 - 1],
  i8: [-128, 127],
  u8: [0, 255],
  bool: [0, 1],
};

export function checkDType(operation: string, dtype: unknown): DType {
  if (typeof dtype === "string" && Object.hasOwn(STORED, dtype)) return dtype as DType;
  throw invalid(operation, `the type ${String(dtype)} is not one of ${DTYPES.join(", ")}`);
}

/** Rounds a number once to a float type. An integer type takes only a number that it holds exactly. */
export function fitNumber(operation: string, dtype: DType, value: number): number {
  const range = INTEGER_RANGES[dtype];
  if (range && !(Number.isInteger(value) && value >= range[0] && value <= range[1])) {
    throw invalid(operation, `${value} is not a value of ${dtype}`);
  }
  if (dtype === "f16") return widenF16(narrowF16(value));
  return dtype === "bf16" ? widenBf16(narrowBf16(value)) : dtype === "f32" ? Math.fround(value) : value;
}

/** Only a NaN's magnitude carries into the sign bit. */
const nanSign = (bits = 0): number => (bits & 0x7fffffff) + 0x7fffff;

/** With no branch, and several elements at a time, this is twice as fast as testing each. */
function holdsNaN(bits: Int32Array): boolean {
  let [signs, at] = [0, 0];
  for (; at + 3 < bits.length; at += 4)
    signs |= nanSign(bits[at]) | nanSign(bits[at + 1]) | nanSign(bits[at + 2]) | nanSign(bits[at + 3]);
  for (; at < bits.length; at++) signs |= nanSign(bits[at]);
  return signs < 0;
}

/** Devices differ in the sign and payload of a NaN, so every NaN becomes the one quiet NaN. */
export function canonicalise(dtype: DType, { buffer, byteLength }: Uint8Array<ArrayBuffer>): void {
  const count = byteLength / elementBytes[dtype];
  if (dtype === "f64") {
    const [values, bits] = [new Float64Array(buffer, 0, count), new BigUint64Array(buffer, 0, count)];
    for (let at = 0; at < count; at++) if (Number.isNaN(values[at])) bits[at] = 0x7ff8000000000000n;
  } else if (dtype === "f32") {
    const bits = new Int32Array(buffer, 0, count);
    if (!holdsNaN(bits)) return;
    for (let at = 0; at < count; at++) if ((nanSign(bits[at]) | 0) < 0) bits[at] = 0x7fc00000;
  } else if (dtype === "f16" || dtype === "bf16") {
    const [infinity, quiet] = dtype === "f16" ? [0x7c00, 0x7e00] : [0x7f80, 0x7fc0];
    const bits = new Uint16Array(buffer, 0, count);
    for (let at = 0; at < count; at++) if (((bits[at] ?? 0) & 0x7fff) > infinity) bits[at] = quiet;
  }
}

/** The bytes start their buffer. */
export function decode(dtype: DType, { buffer, byteLength }: Uint8Array<ArrayBuffer>): DataOf<DType> {
  const count = byteLength / elementBytes[dtype];
  if (dtype !== "f16" && dtype !== "bf16") return new STORED[dtype](buffer, 0, count);
  const [bits, widen] = [new Uint16Array(buffer, 0, count), dtype === "f16" ? widenF16 : widenBf16];
  const values = new Float32Array(count);
  for (let at = 0; at < count; at++) values[at] = widen(bits[at] ?? 0);
  return values;
}

export type NestedArray<V> = V | NestedArray<V>[];

export function nest(
  dtype: DType,
  values: DataOf<DType>,
  shape: readonly number[],
): NestedArray<number | boolean> {
  let at = 0;
  const next = (): number | boolean => (dtype === "bool" ? values[at++] === 1 : (values[at++] ?? 0));
  const part = (axis: number): NestedArray<number | boolean> =>
    axis === shape.length ? next() : Array.from({ length: shape[axis] ?? 0 }, () => part(axis + 1));
  return part(0);
}
