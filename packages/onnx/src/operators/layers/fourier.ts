// The discrete Fourier transform, as matrix products. Its steps depend only on the length:
//
// - Up to 64 elements, it is a product with the matrix of the roots of unity.
// - A longer line is split by Cooley and Tukey's rule, at its greatest divisor up to the square root.
// - A longer prime length is Bluestein's convolution, by transforms whose length is a power of two.

import { add, matmul, multiply, pad, reshape, slice, subtract, transpose } from "@samebit/core";
import { elementCount } from "../../values/value.js";
import type { Floats } from "../types.js";
import { checkTable } from "./checks.js";
import { cosTurns, sinTurns } from "./turns.js";

const MAX_DIRECT_LENGTH = 64;

/** `imaginary` is left out where it is zero. */
export interface Signal {
  readonly real: Floats;
  readonly imaginary?: Floats | undefined;
}

export interface Complex extends Signal {
  readonly imaginary: Floats;
}

export function mapParts<T extends Signal>({ real, imaginary }: T, change: (part: Floats) => Floats): T {
  return { real: change(real), imaginary: imaginary && change(imaginary) } as T;
}

/** `exp(−2πi · countOf(at) / parts)`, found in f64 and rounded once. */
function roots(
  { runtime, dtype }: Floats,
  shape: readonly number[],
  parts: number,
  countOf: (at: number) => number,
): Complex {
  checkTable(elementCount(shape));
  const table = (valueOf: (count: number) => number): Floats =>
    runtime.tensor(
      new Float64Array(elementCount(shape)).map((_, at) => valueOf(countOf(at))),
      shape,
      { dtype },
    );
  return {
    real: table((count) => cosTurns(count, parts)),
    imaginary: table((count) => sinTurns(-count, parts)),
  };
}

/** Element `[j, k]` is the root of `j · k`. */
const rootMatrix = (like: Floats, rows: number, columns: number, parts: number): Complex =>
  roots(like, [rows, columns], parts, (at) => Math.floor(at / columns) * (at % columns));

/** A complex product from four real ones, each rounded. */
function joined(
  { real, imaginary }: Signal,
  other: Complex,
  product: (a: Floats, b: Floats) => Floats = multiply,
): Complex {
  const first = mapParts(other, (part) => product(real, part));
  if (!imaginary) return first;
  const second = mapParts(other, (part) => product(imaginary, part));
  return { real: subtract(first.real, second.imaginary), imaginary: add(first.imaginary, second.real) };
}

function split(x: Signal, lines: number, outer: number, inner: number): Complex {
  const turned = <T extends Signal>(y: T, rows: number, columns: number, shape: number[]): T =>
    mapParts(y, (part) => reshape(transpose(reshape(part, [lines, rows, columns]), [0, 2, 1]), shape));
  const columns = mapParts(fourier(turned(x, outer, inner, [lines * inner, outer])), (part) =>
    reshape(part, [lines, inner, outer]),
  );
  const twiddled = joined(columns, rootMatrix(x.real, inner, outer, outer * inner));
  return turned(fourier(turned(twiddled, inner, outer, [lines * outer, inner])), outer, inner, [
    lines,
    outer * inner,
  ]);
}

function bluestein(x: Signal, length: number): Complex {
  let size = 1;
  while (size < 2 * length - 1) size *= 2;
  const squared = (at: number): number => (at * at) % (2 * length);
  const chirp = roots(x.real, [length], 2 * length, squared);
  // The middle of the filter meets only padding.
  const filter = roots(x.real, [1, size], 2 * length, (at) => -squared(Math.min(at, size - at)));
  const padded = mapParts(joined(x, chirp), (part) =>
    pad(part, [
      [0, 0],
      [0, size - length],
    ]),
  );
  const convolved = inverseFourier(joined(fourier(padded), fourier(filter)));
  return joined(
    mapParts(convolved, (part) => slice(part, { axis: 1, end: length })),
    chirp,
  );
}

/** Transforms each row of a matrix. */
export function fourier(x: Signal): Complex {
  const [lines = 0, length = 0] = x.real.shape;
  if (length <= MAX_DIRECT_LENGTH) return joined(x, rootMatrix(x.real, length, length, length), matmul);
  checkTable(length);
  let outer = Math.floor(Math.sqrt(length));
  while (length % outer !== 0) outer--;
  return outer > 1 ? split(x, lines, outer, length / outer) : bluestein(x, length);
}

/** The conjugate of the conjugate's transform, divided by the length. */
export function inverseFourier({ real, imaginary }: Signal): Complex {
  const y = fourier({ real, imaginary: imaginary?.neg() });
  const [, length = 1] = real.shape;
  return { real: y.real.div(length), imaginary: y.imaginary.div(-length) };
}
