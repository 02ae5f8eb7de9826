// eigh, svd, pinv and lstsq: their accuracy, their agreement with NumPy, and their errors and batches.

import { cast, compile, digest, eye, flip, full, inferTypes, matmul, multiply } from "@samebit/core";
import { randomNormal, reshape, slice, transpose, writeRows } from "@samebit/core";
import { cpu } from "@samebit/cpu-reference";
import { isLong } from "@samebit/drivers";
import { hasOracle, oracle } from "@samebit/oracle";
import { examples, runExample } from "@samebit/vitest-config/docs";
import { describe, expect, test } from "vitest";
import { eigh, eigvalsh, LinalgError, lstsq, pinv, svd, svdvals } from "../src/index.js";
import { open } from "./runtimes.js";
import { eighRatios, EPSILON, GENERAL, svdRatios, SYMMETRIC } from "./spectral-matrices.js";

const runtime = await open();

const MAX_RATIO = 20;

const normal = (shape, dtype = "f64", seed = 1, on = runtime) => randomNormal(on, shape, { seed, dtype });
const listed = (result) => (result.dtype ? [result] : Object.values(result));
const digests = (result) => Promise.all(listed(result).map((tensor) => digest(tensor)));
const valuesOf = async (tensor) => [...(await tensor.read())];
const matrix = (...rows) => runtime.tensor(rows.flat(), [rows.length, rows[0].length], { dtype: "f64" });

const ofRank = (rank, [rows, columns], dtype) =>
  matmul(normal([rows, rank], dtype, 2), normal([rank, columns], dtype, 3));

/** The tolerance is in epsilons of the greatest expected element. */
async function expectClose(actual, expected, epsilons) {
  expect(actual.shape).toEqual(expected.shape);
  const greatest = expected.values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const errors = (await valuesOf(actual)).map((value, at) => Math.abs(value - expected.values[at]));
  const worst = errors.reduce((most, error) => Math.max(most, error), 0);
  expect(worst).toBeLessThanOrEqual(epsilons * EPSILON[actual.dtype] * greatest);
}

describe.each(["f64", "f32"])("%s", (dtype) => {
  const ordersFor = (name) => {
    if (isLong) return [1, 2, 3, 21, 32, 33, 64, 65, 129, 600];
    return name === "random" ? [1, 2, 3, 70] : [45];
  };
  const oblongsFor = (name) =>
    isLong || ["random", "rank two", "zero"].includes(name)
      ? [
          [9, 1],
          [1, 9],
          [70, 45],
          [45, 70],
        ]
      : [];

  async function expectSmall(ratiosOf, make, [rows, columns]) {
    const ratios = await runtime.scope(() =>
      ratiosOf(cast(make(runtime, rows, columns, EPSILON[dtype]), dtype)),
    );
    expect(Math.max(...ratios), `${rows} × ${columns}`).toBeLessThan(MAX_RATIO);
  }

  test.each(SYMMETRIC)("eigh has small residuals: %s", async (name, make) => {
    for (const n of ordersFor(name)) await expectSmall(eighRatios, make, [n, n]);
  });

  test.each(GENERAL)("svd has small residuals: %s", async (name, make) => {
    for (const shape of [...ordersFor(name).map((n) => [n, n]), ...oblongsFor(name)])
      await expectSmall(svdRatios, make, shape);
  });

  test.runIf(isLong)("svd has small residuals past one block of QR", async () => {
    const [, make] = GENERAL.find(([name]) => name === "geometric");
    for (const shape of [
      [700, 300],
      [530, 531],
    ])
      await expectSmall(svdRatios, make, shape);
  });

  test("a power of two scales the results exactly, even near the ends of the range", async () => {
    const [a, b] = [normal([9, 6], dtype), normal([9], dtype, 2)];
    const square = slice(a, { end: 6 });
    for (const exponent of dtype === "f64" ? [1015, -1005] : [120, -110]) {
      const [up, down] = [(x) => multiply(x, 2 ** exponent), (x) => multiply(x, 2 ** -exponent)];
      const [{ values, vectors }, { u, s, vh }] = [eigh(square), svd(a)];
      expect(await digests(eigh(up(square)))).toEqual(await digests([up(values), vectors]));
      expect(await digests(svd(up(a)))).toEqual(await digests([u, up(s), vh]));
      expect(await digests(pinv(up(a)))).toEqual(await digests(down(pinv(a))));
      expect(await digests(lstsq(up(a), up(b)))).toEqual(await digests(lstsq(a, b)));
    }
  });

  test("a long regression drops a redundant column, and keeps a small one", async () => {
    const rows = 30_000;
    // A constant, three indicators that add up to it, and a measurement in small units.
    const row = (i) => [1, ...[0, 1, 2].map((group) => Number(i % 3 === group)), Math.sin(i) / 1000];
    const a = runtime.tensor(Array.from({ length: rows }, (_, i) => row(i)).flat(), [rows, 5], { dtype });
    const shortest = [3, 1, -2, 4, 100];
    const b = matmul(a, runtime.tensor(shortest, [5], { dtype }));
    await expectClose(lstsq(a, b), { shape: [5], values: shortest }, 5000);
  });

  describe.runIf(hasOracle)("beside NumPy", () => {
    const SIGNS = "signs = lambda v: np.sign(np.take_along_axis(v, abs(v).argmax(-2)[..., None, :], -2))";

    test.each([false, true])("eigh reads one triangle, where upper is %s", async (upper) => {
      const a = normal([2, 3, 11, 11], dtype);
      const code = `${SIGNS}\nw, v = np.linalg.eigh(wide(a), "U" if upper else "L")\nw, v * signs(v)`;
      const [values, vectors] = await oracle(code, { a, upper });
      const actual = eigh(a, { upper });
      await expectClose(actual.values, values, 20);
      await expectClose(actual.vectors, vectors, 500);
    });

    test.each([[[2, 11, 11]], [[40, 7]], [[2, 7, 40]]])("svd of %j", async (shape) => {
      const a = normal(shape, dtype);
      const code = `${SIGNS}
u, s, vh = np.linalg.svd(wide(a), full_matrices=False)
d = signs(u if a.shape[-2] < a.shape[-1] else vh.swapaxes(-1, -2))
u * d, s, vh * d.swapaxes(-1, -2)`;
      const [expected, actual] = [await oracle(code, { a }), listed(svd(a))];
      for (const at of [0, 1, 2]) await expectClose(actual[at], expected[at], at === 1 ? 20 : 500);
    });

    test.each([
      [7, [40, 7]],
      [7, [7, 40]],
      [3, [40, 7]],
      [3, [7, 40]],
      [5, [12, 12]],
    ])("pinv and lstsq of rank %i and shape %j", async (rank, shape) => {
      const [a, b] = [ofRank(rank, shape, dtype), normal([shape[0], 2], dtype, 4)];
      for (const rcond of [undefined, 0.5]) {
        const code = "np.linalg.pinv(wide(a), r), np.linalg.lstsq(wide(a), wide(b), r)[0]";
        const [inverse, x] = await oracle(code, { a, b, r: rcond ?? EPSILON[dtype] * Math.max(...shape) });
        await expectClose(pinv(a, { rcond }), inverse, 500);
        await expectClose(lstsq(a, b, { rcond }), x, 500);
      }
    });

    test.each([
      [
        [2, 1, 9, 4],
        [3, 9, 2],
      ],
      [
        [4, 9],
        [3, 4, 2],
      ],
      [[2, 9, 4], [9]],
    ])("lstsq broadcasts %j and %j", async (left, right) => {
      const [a, b] = [normal(left, dtype), normal(right, dtype, 2)];
      await expectClose(lstsq(a, b), await oracle("np.linalg.pinv(wide(a)) @ wide(b)", { a, b }), 100);
    });
  });
});

test("a diagonal matrix gives its entries exactly, however far apart", async () => {
  const entries = [1e-200, -3, 0, 1e50, 5e-100];
  const a = multiply(eye(runtime, 5, { dtype: "f64" }), matrix(entries));
  expect(await valuesOf(eigvalsh(a))).toEqual([-3, 0, 1e-200, 5e-100, 1e50]);
  expect(await valuesOf(svdvals(a))).toEqual([1e50, 3, 5e-100, 1e-200, 0]);
});

test("subnormal matrices keep their values", async () => {
  const a = multiply(matrix([0, 3, 0], [3, 0, 4], [0, 4, 0]), Number.MIN_VALUE);
  const units = async (x) => (await valuesOf(x)).map((value) => value / Number.MIN_VALUE + 0);
  expect(await units(eigvalsh(a))).toEqual([-5, 0, 5]);
  expect(await units(svdvals(a))).toEqual([5, 5, 0]);
});

test("lstsq gives a finite answer whose scales' quotient would overflow", async () => {
  const x = lstsq(matrix([2 ** -600], [0]), matrix([2 ** 300, 0], [2 ** 600, 2 ** 600]));
  expect(await valuesOf(x)).toEqual([2 ** 900, 0]);
});

test("rcond decides the rank", async () => {
  const a = matrix([1, 0, 0], [0, 2 ** -51, 0], [0, 0, 2 ** -60]);
  const solve = (rcond) => valuesOf(lstsq(a, full(runtime, [3], 1, { dtype: "f64" }), { rcond }));
  expect(await solve(undefined)).toEqual([1, 0, 0]);
  expect(await solve(-1)).toEqual([1, 2 ** 51, 0]);
  expect(await solve(0)).toEqual([1, 2 ** 51, 2 ** 60]);
  expect(await valuesOf(pinv(multiply(a, 0), { rcond: 0 }))).toEqual(Array(9).fill(0));
  expect(() => pinv(a, { rcond: NaN })).toThrow("pinv: `rcond` is NaN");
});

test("the values alone have the same bits", async () => {
  const [square, wide] = [normal([37, 37]), normal([5, 9])];
  expect(await digests(eigvalsh(square))).toEqual(await digests(eigh(square).values));
  for (const a of [square, wide]) expect(await digests(svdvals(a))).toEqual(await digests(svd(a).s));
});

test("the svd of a transpose is the transpose of the svd, unless the matrix is square", async () => {
  const a = normal([9, 5]);
  const { u, s, vh } = svd(a);
  expect(await digests(svd(transpose(a)))).toEqual(await digests([transpose(vh), s, transpose(u)]));
});

test("eigh never looks at the other triangle", async () => {
  const expected = await digests(eigh(matrix([1, 2], [2, 3])));
  expect(await digests(eigh(matrix([1, NaN], [2, 3])))).toEqual(expected);
  expect(await digests(eigh(matrix([1, 2], [Infinity, 3]), { upper: true }))).toEqual(expected);
});

test("shapes and types are checked at the call", () => {
  const a = normal([3, 2]);
  expect(() => eigh(a)).toThrow("eigh: `a` must be square");
  expect(() => svd(normal([3]))).toThrow("svd: `a` needs at least two axes");
  expect(() => pinv(cast(a, "f16"))).toThrow(/pinv: .*f16/);
  expect(() => lstsq(a, normal([2]))).toThrow("b needs 3 rows");
  expect(() => lstsq(a, normal([3], "f32"))).toThrow("cast one of them");
});

test("lstsq names a right side that is not finite", async () => {
  const failure = lstsq(matrix([1], [2]), matrix([1], [NaN])).read();
  await expect(failure).rejects.toThrow("lstsq: the matrix b holds NaN or an infinity");
});

test("lstsq has one error for a row that is missing from both arguments", async () => {
  const failure = lstsq(matrix([1], [NaN]), matrix([1], [NaN])).read();
  await expect(failure).rejects.toThrow("lstsq: the matrix a holds NaN or an infinity");
  await expect(runtime.finish()).resolves.toBeUndefined();
});

const CASES = [
  ["eigh", eigh, [35, 35]],
  ["eigvalsh", eigvalsh, [6, 6]],
  ["svd", svd, [35, 35]],
  ["svd", svd, [5, 9]],
  ["svdvals", svdvals, [9, 5]],
  ["pinv", pinv, [9, 5]],
  ["lstsq", lstsq, [9, 5]],
];

describe.each(CASES)("%s %#", (name, operation, shape) => {
  const argumentsFor = (a) =>
    operation === lstsq ? [a, normal([a.shape.at(-2)], a.dtype, 2, a.runtime)] : [a];
  const run = (a) => operation(...argumentsFor(a));

  test("a matrix alone, as a view or compiled, equals that matrix in a batch", async () => {
    const batch = multiply(normal([3, ...shape]), reshape(matrix([1e100, 0, 1]), [3, 1, 1]));
    const last = (x) => reshape(slice(x, { start: 2 }), x.shape.slice(1));
    const expected = await digests(listed(run(batch)).map(last));
    const reversed = flip(multiply(flip(last(batch)), 1));
    expect(await digests(run(reversed))).toEqual(expected);
    expect(await digests(compile(run)(last(batch)))).toEqual(expected);
  });

  test("NaN or an infinity fails every result, and names its matrix", async () => {
    for (const [value, call] of [
      [NaN, run],
      [-Infinity, compile(run)],
    ]) {
      const a = normal([3, ...shape]);
      const target = slice(
        a,
        [1, 3, 2].map((start) => ({ start, length: 1 })),
      );
      writeRows(target, full(runtime, [1, 1, 1], value, { dtype: "f64" }));
      for (const result of listed(call(a))) {
        const error = await result.read().catch((thrown) => thrown);
        expect(error).toBeInstanceOf(LinalgError);
        expect(error).toMatchObject({ code: "not-finite", batchIndex: [1] });
        expect(error.message).toBe(`${name}: the matrix a[1] holds NaN or an infinity`);
      }
      await runtime.finish();
    }
  });

  test("the results have the types that are inferred, and are zero for an empty matrix", async () => {
    const empties = name.startsWith("eig")
      ? []
      : [
          [0, 3],
          [2, 3, 0],
        ];
    for (const given of [shape, [0, ...shape], [2, 0, 0], ...empties]) {
      const tensors = argumentsFor(normal(given));
      const typesOf = (list) => list.map(({ dtype, shape }) => ({ dtype, shape }));
      const results = listed(operation(...tensors));
      expect(typesOf(results)).toEqual(inferTypes(operation, typesOf(tensors)));
      if (given === shape) continue;
      for (const result of results) expect(await valuesOf(result)).toEqual(Array(result.size).fill(0));
    }
  });
});

test("the kernels have no race, and stay in range", async () => {
  const checking = await open([cpu({ checking: true })]);
  for (const [operation, shape] of [
    [eigh, [2, 9, 9]],
    [eigvalsh, [34, 34]],
    [svd, [2, 9, 9]],
  ]) {
    const [a, same] = [runtime, checking].map((on) => normal(shape, "f32", 1, on));
    expect(await digests(operation(same))).toEqual(await digests(operation(a)));
  }
  await expect(svd(full(checking, [5, 5], NaN)).u.read()).rejects.toBeInstanceOf(LinalgError);
});

test("the manual's example prints what it says", async () => {
  const [code] = examples(new URL("../../../docs/spectral.md", import.meta.url));
  expect((await runExample(code)).stdout).toBe("1.000 2.000\n[ 4, 2 ] [ 2 ] [ 2, 2 ]\n");
});
