// Shapes, signs and values against NumPy and SciPy, on matrices that are well conditioned.

import { add, eye, inferTypes, matmul, multiply, randomNormal } from "@samebit/core";
import { hasOracle, oracle } from "@samebit/oracle";
import { describe, expect, test } from "vitest";
import { cholesky, cov, inv, lu, qr, slogdet, solve, solveTriangular } from "../../src/index.js";
import { runtime } from "./shared.js";

describe.skipIf(!hasOracle).each(["f64", "f32"])("values in %s", (dtype) => {
  const random = (...shape) => randomNormal(runtime, shape, { seed: shape.length + (shape[0] ?? 0), dtype });
  const of = (rows) => runtime.tensor(rows.flat(), [rows.length, rows[0].length], { dtype });
  const dominant = (...shape) =>
    add(random(...shape), multiply(eye(runtime, shape.at(-1), { dtype }), shape.at(-1) + 4));
  const typeOf = (value) => (value?.dtype ? { dtype: value.dtype, shape: value.shape } : value);

  /** The code sees the arguments as `a` and `b`, in f64. The call's types must also be inferred with no device. */
  async function expectLike(code, operation, ...given) {
    const returned = operation(...given);
    const results = returned.dtype ? [returned] : Object.values(returned);
    expect(inferTypes(operation, given.map(typeOf))).toEqual(results.map(typeOf));
    const [a, b = a] = given.filter((value) => value.dtype);
    const expected = [await oracle(`a, b = wide(a), wide(b)\n${code}`, { a, b })].flat();
    expect(results.map(({ shape }) => shape)).toEqual(expected.map(({ shape }) => shape));
    for (const [at, { values }] of expected.entries()) {
      const actual = await results[at].read();
      const largest = values.reduce(
        (most, value) => (Number.isFinite(value) ? Math.max(most, Math.abs(value)) : most),
        0,
      );
      const bound = largest * (dtype === "f64" ? 1e-13 : 5e-5);
      const wrong = values.filter(
        (value, i) => value !== actual[i] && !(Math.abs(value - actual[i]) <= bound),
      );
      expect(wrong, `${code} of ${a.shape}`).toEqual([]);
    }
  }

  // prettier-ignore
  const SQUARES = [[1, 1], [3, 3], [2, 3, 5, 5], [2, 70, 70], [0, 0], [0, 4, 4], [2, 0, 0]];
  // prettier-ignore
  const SHAPES = [...SQUARES, [4, 1], [1, 4], [2, 40, 35], [2, 5, 40], [0, 3], [3, 0], [2, 0, 200]];

  test("cholesky reads one triangle", async () => {
    for (const shape of SQUARES) {
      await expectLike("np.linalg.cholesky(a)", cholesky, dominant(...shape));
      await expectLike("np.linalg.cholesky(a, upper=True)", cholesky, dominant(...shape), { upper: true });
    }
    await expectLike(
      "np.array([[2, 0], [1, 3]])",
      cholesky,
      of([
        [4, NaN],
        [2, 10],
      ]),
    );
  });

  test("qr has NumPy's signs", async () => {
    for (const shape of SHAPES)
      for (const mode of ["reduced", "complete"])
        await expectLike(`np.linalg.qr(a, "${mode}")`, qr, random(...shape), mode);
    for (const rows of [
      [
        [0, 1],
        [1, 0],
      ],
      [
        [-2, 1],
        [0, 3],
      ],
      [
        [0, 0],
        [0, 0],
      ],
      [
        [0, 1],
        [0, 2],
        [0, 2],
      ],
    ])
      await expectLike("np.linalg.qr(a)", qr, of(rows));
  });

  test("lu has SciPy's pivots, with ties and zeros", async () => {
    const tied = of([
      [1, 2, 0],
      [-1, 0, 1],
      [1, 4, 1],
    ]);
    for (const a of [
      ...SHAPES.filter((shape) => !shape.includes(0)).map((shape) => random(...shape)),
      tied,
      of([
        [0, 1],
        [0, 2],
      ]),
    ]) {
      await expectLike("scipy.linalg.lu(a)", lu, a);
      await expectLike("scipy.linalg.lu(a, p_indices=True)", lu, a, { pIndices: true });
    }
    await expectLike("np.eye(3), np.zeros((3, 0)), np.zeros((0, 0))", lu, random(3, 0));
    await expectLike("np.zeros((2, 0, 0)), np.zeros((2, 0, 0)), np.zeros((2, 0, 3))", lu, random(2, 0, 3));
  });

  test("inv and slogdet", async () => {
    for (const shape of SQUARES) {
      await expectLike("np.linalg.inv(a)", inv, dominant(...shape));
      await expectLike("np.linalg.slogdet(a)", slogdet, random(...shape));
    }
    const far = dtype === "f64" ? 1e300 : 1e30;
    for (const a of [
      of([
        [1, 2],
        [2, 4],
      ]),
      of([[0]]),
      multiply(random(9, 9), far),
      multiply(random(9, 9), 1 / far),
    ])
      await expectLike("np.linalg.slogdet(a)", slogdet, a);
  });

  // prettier-ignore
  const SYSTEMS = [
    [[3, 3], [3]], [[3, 3, 3], [3]], [[3, 3, 3], [3, 3]], [[4, 4], [2, 4, 1]], [[2, 1, 5, 5], [3, 5, 2]],
    [[2, 70, 70], [2, 70, 40]], [[0, 0], [0]], [[3, 3], [3, 0]], [[0, 3, 3], [3, 2]], [[1, 3, 3], [0, 3, 2]],
  ];

  test("solve broadcasts, and takes only one axis as a vector", async () => {
    for (const [left, right] of SYSTEMS)
      await expectLike("np.linalg.solve(a, b)", solve, dominant(...left), random(...right));
  });

  test("solveTriangular reads what its options say", async () => {
    for (const [left, right] of SYSTEMS) {
      const [a, b] = [dominant(...left), random(...right)];
      await expectLike("np.linalg.solve(np.triu(a), b)", solveTriangular, a, b);
      await expectLike("np.linalg.solve(np.tril(a).mT, b)", solveTriangular, a, b, {
        lower: true,
        transposeA: true,
      });
    }
    const [a, b] = [multiply(random(70, 70), 0.1), random(70, 2)];
    for (const lower of [true, false]) {
      const code = `scipy.linalg.solve_triangular(a, b, lower=${Number(lower)}, unit_diagonal=True)`;
      await expectLike(code, solveTriangular, a, b, { lower, unitDiagonal: true });
    }
    const options = { lower: true, unitDiagonal: true };
    await expectLike(
      "np.array([[1], [3]])",
      solveTriangular,
      of([
        [0, NaN],
        [2, Infinity],
      ]),
      of([[1], [5]]),
      options,
    );
  });

  test("cov", async () => {
    await expectLike("np.cov(a)", cov, random(4, 50));
    await expectLike("np.cov(a)", cov, random(50));
    await expectLike("np.cov(a, rowvar=False, ddof=0)", cov, add(random(700, 5), 1000), {
      rowvar: false,
      ddof: 0,
    });
    await expectLike("np.array([np.cov(x) for x in a])", cov, random(3, 2, 9));
    await expectLike("np.zeros((2, 0, 0))", cov, random(2, 0, 5));
    // The sum of the squares would overflow, and their mean does not.
    const large = dtype === "f64" ? 1e153 : 1e18;
    await expectLike(`np.cov(a / ${large}) * ${large} ** 2`, cov, multiply(random(2, 3000), large));
    const constant = matmul(of([[0.1], [dtype === "f64" ? 1e308 : 1e38]]), of([Array(777).fill(1)]));
    await expectLike("np.zeros((2, 2))", cov, constant);
  });
});
