// Matrices that are hard for eigensolvers, and LAPACK's measures of a decomposition.

import { abs, cast, eye, matmul, max, multiply, randomNormal, subtract, sum, transpose } from "@samebit/core";
import type { Runtime, Tensor } from "@samebit/core";
import { eigh, qr, svd, type LinalgDType } from "../src/index.js";

type Wide = Tensor<"f64">;
type Make = (runtime: Runtime, rows: number, columns: number, epsilon: number) => Wide;

export const EPSILON = { f64: 2 ** -52, f32: 2 ** -23 } as const;

const byElement =
  (element: (row: number, column: number, order: number, epsilon: number) => number): Make =>
  (runtime, rows, columns, epsilon) => {
    const at = (i: number): number =>
      element(Math.floor(i / columns), i % columns, Math.min(rows, columns), epsilon);
    return runtime.tensor(
      Float64Array.from({ length: rows * columns }, (_, i) => at(i)),
      [rows, columns],
    );
  };

type Band = (at: number, order: number, epsilon: number) => number;

/** Pairs of a diagonal and the one beside it. */
const BANDS: Record<string, [diagonal: Band, beside: Band]> = {
  zero: [() => 0, () => 0],
  identity: [() => 1, () => 0],
  "second differences": [() => 2, () => -1],
  "zero diagonal": [() => 0, (i, n) => Math.sqrt((i + 1) * (n - i))],
  "some zeros": [(i) => i % 3, (i) => (i % 5) - 1],
  Wilkinson: [(i, n) => Math.abs(i - (n - 1) / 2), () => 1],
  "glued Wilkinson": [
    (i) => Math.abs((i % 21) - 10),
    (i, _, epsilon) => (i % 21 === 20 ? Math.sqrt(epsilon) : 1),
  ],
  "barely coupled": [() => 1, (i, _, epsilon) => epsilon * 2 ** (i % 7)],
  "graded down": [(i) => 4 ** -i, (i) => 4 ** -i / 2],
  "graded up": [(i, n) => 10 ** (i - n), (i, n) => 3 * 10 ** (i - n)],
  "wild band": [
    (i, _, epsilon) => epsilon ** Math.abs(2 * Math.sin(i * i)),
    (i, _, epsilon) => epsilon ** Math.abs(Math.cos(i ** 3)),
  ],
};

const SPECTRA: Record<string, Band> = {
  geometric: (i, n, epsilon) => epsilon ** (i / n),
  arithmetic: (i, n) => 1 - i / n,
  "one large": (i, _, epsilon) => (i === 0 ? 1 : epsilon),
  "one small": (i, _, epsilon) => (i === 0 ? epsilon : 1),
  clustered: (i, _, epsilon) => 1 + 10 * i * epsilon,
  repeated: (i) => (i % 3) - 1,
  "rank two": (i) => (i < 2 ? 1 + i : 0),
};

const normal = (runtime: Runtime, shape: number[], seed: number): Wide =>
  randomNormal(runtime, shape, { seed, dtype: "f64" });

function gallery(isSymmetric: boolean): [string, Make][] {
  const banded = Object.entries(BANDS).map(([name, [diagonal, beside]]): [string, Make] => [
    name,
    byElement((i, j, ...rest) => {
      if (i === j) return diagonal(i, ...rest);
      return j === i + 1 || (isSymmetric && i === j + 1) ? beside(Math.min(i, j), ...rest) : 0;
    }),
  ]);
  const rotated = Object.entries(SPECTRA).map(([name, value]): [string, Make] => [
    name,
    (runtime, rows, columns, epsilon) => {
      const order = Math.min(rows, columns);
      const values = runtime.tensor(Float64Array.from({ length: order }, (_, i) => value(i, order, epsilon)));
      const left = qr(normal(runtime, [rows, order], 1)).q;
      const right = isSymmetric ? left : qr(normal(runtime, [columns, order], 2)).q;
      return matmul(multiply(left, values), right, { transposeB: true });
    },
  ]);
  const random: Make = (runtime, rows, columns) => {
    const a = normal(runtime, [rows, columns], rows + columns);
    return isSymmetric ? multiply(a, transpose(a)) : a;
  };
  return [
    ...banded,
    ...rotated,
    ["random", random],
    ["ones", byElement(() => 1)],
    ["Hilbert", byElement((i, j) => 1 / (i + j + 1))],
    ["arrow", byElement((i, j) => (i === 0 || j === 0 ? 1 : Number(i === j)))],
    ["graded rows and columns", byElement((i, j) => Math.cos(i * j + i + j) * 3 ** -(i + j))],
  ];
}

export const SYMMETRIC = gallery(true);
export const GENERAL: [string, Make][] = [
  ...gallery(false),
  ["Kahan", byElement((i, j) => 0.96 ** i * (i < j ? -0.28 : Number(i === j)))],
];

const wide = (x: Tensor): Wide => cast(x, "f64");

async function oneNorm(x: Wide): Promise<number> {
  return (await max(sum(abs(x), { axis: 0 })).read())[0] ?? NaN;
}

/** The error in units of `size · epsilon` times the expected matrix's norm. LAPACK's tests accept up to 50. */
export async function ratio(
  actual: Tensor,
  expected: Tensor,
  size: number,
  dtype: LinalgDType,
): Promise<number> {
  const error = await oneNorm(subtract(wide(actual), wide(expected)));
  return error === 0 ? 0 : error / (await oneNorm(wide(expected))) / (size * EPSILON[dtype]);
}

function orthogonality(columns: Tensor<LinalgDType>): Promise<number> {
  const [rows = 0, count = 0] = columns.shape;
  const products = matmul(wide(columns), wide(columns), { transposeA: true });
  return ratio(products, eye(columns.runtime, count), rows, columns.dtype);
}

/** The residual's ratio, and then the vectors'. */
export function eighRatios(a: Tensor<LinalgDType>): Promise<number[]> {
  const { values, vectors } = eigh(a);
  const rebuilt = matmul(multiply(wide(vectors), wide(values)), wide(vectors), { transposeB: true });
  return Promise.all([ratio(rebuilt, a, values.size, a.dtype), orthogonality(vectors)]);
}

export function svdRatios(a: Tensor<LinalgDType>): Promise<number[]> {
  const { u, s, vh } = svd(a);
  const rebuilt = matmul(multiply(wide(u), wide(s)), wide(vh));
  return Promise.all([
    ratio(rebuilt, a, Math.max(...a.shape), a.dtype),
    orthogonality(u),
    orthogonality(transpose(vh)),
  ]);
}
