// The values where implementations go wrong, and the arrays that carry them to a device.

import { isFloat, type ElementType, type FloatType, type ScalarType } from "@samebit/kernel/ir";
import type { Random } from "./random.js";

export const arrayTypes = {
  f64: Float64Array,
  f32: Float32Array,
  f16: Uint16Array,
  bf16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  i8: Uint8Array,
  u8: Uint8Array,
  bool: Uint8Array,
} as const satisfies Record<ElementType, unknown>;

/** Narrow elements are held as their bits. */
export type Elements = Float64Array | Float32Array | Int32Array | Uint32Array | Uint16Array | Uint8Array;

export const LEAST_NORMAL: Readonly<Record<FloatType, number>> = { f32: 2 ** -126, f64: 2 ** -1022 };
export const EPSILON: Readonly<Record<FloatType, number>> = { f32: 2 ** -23, f64: 2 ** -52 };

function floatEdges(type: FloatType, greatest: number): number[] {
  const [least, epsilon] = [LEAST_NORMAL[type], EPSILON[type]];
  return [
    ...[0, -0, 1, -1, Infinity, -Infinity, NaN, greatest, -greatest],
    ...[least, least * epsilon, -least * (1 - epsilon), 1 + epsilon, 1 - epsilon / 2, epsilon / 2],
    // Ties of rounding to a whole number, and the last number that has a fraction.
    ...[0.5, -0.5, 0.5 - epsilon / 4, 1.5, -2.5, 1 / epsilon - 0.5, 1 / epsilon + 1],
    // The ends of the integer types.
    ...[2 ** 31 - 128, -(2 ** 31), 2 ** 32 - 256],
    // Ties and ends of the next narrower float.
    ...(type === "f32" ? [65504, 65520, 1 + 2 ** -11, 2 ** -25] : [2 ** 128, 1 + 2 ** -24, 2 ** -150, 1e-40]),
    ...[3, 0.1, -Math.PI],
  ];
}

const WORD_EDGES = [
  ...[0, 1, 2, 3, 7, 16, 31, 32, 255, 0xffff, 0x10000, 0x12345678, 0xdeadbeef],
  ...[0x7fffffff, 0x80000000, 0x80000001, 0xfffffff9, 0xfffffffe, 0xffffffff],
  // Ties of conversion to f32, and just past them.
  ...[0x1000001, 0x1000003, 0x80000080, 0x80000081, 0xffffff80],
  // As f16: the ends of the subnormals, the greatest, the infinities and −0. As f32 and f64: infinity.
  ...[0x3ff, 0x400, 0x7bff, 0x7c00, 0xfc00, 0x8000, 0x7f800000, 0x7ff00000],
];

/** At most 32 of each type. */
export const edges: Readonly<Record<ScalarType, readonly number[]>> = {
  f64: floatEdges("f64", Number.MAX_VALUE),
  f32: floatEdges("f32", 2 ** 128 - 2 ** 104).map(Math.fround),
  i32: WORD_EDGES.map((word) => word | 0),
  u32: WORD_EDGES,
  bool: [0, 1],
};

/** A float of moderate size with all its bits set at random, or an integer of any length. */
export function ordinary(type: ScalarType, random: Random): number {
  if (isFloat(type)) {
    const value = (random.signed() * (1 << random.below(9))) / 8;
    return type === "f32" ? Math.fround(value) : value;
  }
  const word = random.word() | 0;
  const shift = random.below(32);
  return type === "bool" ? word & 1 : type === "i32" ? word >> shift : word >>> shift;
}

export function show(value: number | undefined): string {
  return Object.is(value, -0) ? "-0" : String(value);
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}
