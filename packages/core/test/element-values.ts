// Edge values of each type, and host arithmetic on them that shares no code with the library.

import type { DType, Runtime, Tensor } from "../src/index.js";

export const FLOATS = ["f64", "f32", "f16", "bf16"] as const;
export const INTEGERS = ["i32", "u32", "i8", "u8"] as const;
export const NUMBERS = [...FLOATS, ...INTEGERS] as const;
export const DTYPES = [...NUMBERS, "bool"] as const;

type Float = (typeof FLOATS)[number];

const FORMATS = {
  f64: { bits: 53, bias: 1023 },
  f32: { bits: 24, bias: 127 },
  f16: { bits: 11, bias: 15 },
  bf16: { bits: 8, bias: 127 },
};

export const RANGES = {
  i32: [-(2 ** 31), 2 ** 31 - 1],
  u32: [0, 2 ** 32 - 1],
  i8: [-128, 127],
  u8: [0, 255],
} as const;

export const isFloat = (dtype: DType): dtype is Float => dtype in FORMATS;

/** The gap between the type's values around `value`. */
export function ulp(dtype: Float, value: number): number {
  const { bits, bias } = FORMATS[dtype];
  const guess = Math.floor(Math.log2(Math.abs(value)));
  const exponent = 2 ** guess > Math.abs(value) ? guess - 1 : guess;
  return 2 ** (Math.max(exponent, 1 - bias) + 1 - bits);
}

/** Rounds to nearest even, or wraps. */
export function stored(dtype: DType, value: number): number {
  if (dtype === "bool") return Number(value !== 0);
  if (!isFloat(dtype))
    return { i32: value | 0, u32: value >>> 0, i8: (value << 24) >> 24, u8: value & 255 }[dtype];
  if (dtype === "f64" || !Number.isFinite(value)) return value;
  const size = roundEven(Math.abs(value) / ulp(dtype, value)) * ulp(dtype, value);
  return Math.sign(value) * (size < 2 ** (FORMATS[dtype].bias + 1) ? size : Infinity);
}

export function roundEven(value: number): number {
  const [size, below] = [Math.abs(value), Math.floor(Math.abs(value))];
  const up = size - below > 0.5 || (size - below === 0.5 && below % 2 === 1);
  return Math.sign(value) * (below + Number(up));
}

/** Seeded numbers in [0, 1). */
export function generator(seed: number): () => number {
  let state = seed;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 6;
  return () => (next() * 2 ** 26 + next()) / 2 ** 52;
}

export function edgeValues(dtype: DType): number[] {
  if (dtype === "bool") return [0, 1];
  const random = generator(7);
  if (!isFloat(dtype)) {
    const [least, most] = RANGES[dtype];
    const any = Array.from({ length: 6 }, () => Math.floor(random() * 2 ** 32));
    return [0, 1, -1, 2, -2, 3, 7, -7, least, least + 1, most, ...any].map((value) => stored(dtype, value));
  }
  const { bits, bias } = FORMATS[dtype];
  const [normal, least, most] = [2 ** (1 - bias), 2 ** (2 - bias - bits), 2 ** bias * (2 - 2 ** (1 - bits))];
  const ordinary = [0.5, 1, 1.5, 2.5, 13.9, 95, 3 * random(), 40 * random()];
  const sizes = [0, least, 3 * least, normal - least, normal, 1.5 * normal, ...ordinary, most, Infinity];
  return [NaN, ...sizes.flatMap((size) => [stored(dtype, size), stored(dtype, -size)])];
}

/** Values on and just beside the ties of the narrower types, where rounding twice goes wrong. */
export function castValues(dtype: DType): number[] {
  const ties = [
    ...[1 + 2 ** -11, 1 + 3 * 2 ** -11, 65520, 2 ** -25, 3 * 2 ** -25],
    ...[1 + 2 ** -8, 1 + 3 * 2 ** -8, 2 ** 128 - 2 ** 119, 2 ** -134, 3 * 2 ** -134],
    ...[1 + 2 ** -24, 2 ** 128 - 2 ** 103, 2 ** -150, 3 * 2 ** -150, 2 ** -126 - 2 ** -150],
    ...[
      257,
      2049,
      2 ** 24 + 1,
      2 ** 24 + 2 ** 16,
      2 ** 30 + 2 ** 22,
      2 ** 30 + 3 * 2 ** 22,
      2 ** 31 + 2 ** 23,
    ],
    ...[127.5, 128, 129, 256, 2 ** 31, 2 ** 32],
  ];
  const near = ties.flatMap((tie) => {
    const gap = isFloat(dtype) ? ulp(dtype, tie) : 1;
    return [tie - gap, tie, tie + gap].flatMap((value) => [stored(dtype, value), stored(dtype, -value)]);
  });
  return [...edgeValues(dtype), ...near];
}

export function upload<T extends DType>(
  runtime: Runtime,
  dtype: T,
  values: readonly number[],
  shape?: readonly number[],
): Tensor<T> {
  return runtime.tensor(values, shape, { dtype });
}

export async function valuesOf(tensor: Tensor): Promise<number[]> {
  return [...(await tensor.read())];
}

export const typesOf = (runtime: Runtime): DType[] =>
  DTYPES.filter((dtype) => dtype !== "f64" || runtime.device.capabilities.f64);
