// The problems that every device must get exactly right.

import { problem, TRANSPOSES } from "./rig.js";

/** Each of M, N and K takes every size from 1 to 17, in a square and in an oblong, under each transpose. */
export const SMALL = Array.from({ length: 17 }, (_, at) => at + 1).flatMap((size) =>
  TRANSPOSES.flatMap((layout) => [
    problem({ m: size, n: size, k: size, ...layout }),
    problem({ m: size, n: ((size * 5) % 17) + 1, k: ((size * 11) % 17) + 1, ...layout }),
  ]),
);

export const LONG = [
  ...[126, 511, 512, 513, 20011].flatMap((k) => [
    problem({ m: 5, n: 7, k }),
    problem({ m: 1, n: 19, k, b: { transposed: true } }),
  ]),
  problem({ m: 513, n: 19, k: 33 }),
  problem({ m: 513, n: 1, k: 33 }),
  problem({ m: 5, n: 7, k: 0 }),
  problem({ m: 0, n: 7, k: 3 }),
  problem({ m: 5, n: 0, k: 3 }),
];

export const TYPED = ["f64", "f16", "bf16", "i8", "i32", "u32"].map((type, at) =>
  problem({ type, m: 9, n: 20, k: 516, ...TRANSPOSES[at % 4] }),
);

/** The last step along K holds the special values, since that is the one that padding could repeat. */
export function special({ m = 7, n = 7, k = 13 } = {}) {
  const given = problem({ m, n, k });
  const values = [Infinity, -Infinity, NaN, -0, 0, -1e-30, 1e-30];
  given.a.data.fill(0);
  for (let row = 0; row < m; row++) given.a.data[row * k + k - 1] = values[row % values.length];
  for (let column = 0; column < n; column++)
    given.b.data[(k - 1) * n + column] = values[column % values.length];
  return given;
}
