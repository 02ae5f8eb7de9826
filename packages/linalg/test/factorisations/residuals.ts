// Backward errors, in units of the size times the type's precision, as LAPACK's own tests measure them. NumPy makes
// the matrices, and finds the residuals in extended precision.

import { hasOracle, oracle } from "@samebit/oracle";
import { describe, expect, test } from "vitest";
import { cholesky, inv, lu, qr, solve, solveTriangular } from "../../src/index.js";
import { runtime } from "./shared.js";

/** LAPACK's tests pass a ratio below 30. */
const MAX_RATIO = 4;

const PRELUDE = `
eps = np.finfo("f8" if dtype == "f64" else "f4").eps
far = 1e300 if dtype == "f64" else 1e30
def norm(x): return np.abs(x).sum(axis=0).max(initial=0)
def exact(x): return x.astype(np.longdouble if max(x.shape) < 100 else "f8")
def ratio(residual, scale): return float(norm(residual) / scale / eps / max(residual.shape)) if norm(residual) != 0 else 0.0
`;

const MAKE = `
random = np.random.default_rng(rows * 1000 + columns)
k = min(rows, columns)
def frame(n): return np.linalg.qr(random.standard_normal((n, k)))[0]
spectra = {
    "graded": np.geomspace(1, 1e4 * eps, k),
    "clustered": np.where(np.arange(k) % 2 == 0, 1 + eps * np.arange(k), 1e4 * eps),
    "rank-deficient": (np.arange(k) < k // 2) * 1.0,
}
left = frame(rows)
a = (left * spectra.get(kind, np.linspace(1, 2, k))) @ (left if definite else frame(columns)).T
steps = np.geomspace(1, far ** -0.5, rows)[:, None]
if kind == "graded rows": a = steps * a * (steps.T if definite else 1)
if kind == "ones": a = np.ones_like(a)
a * {"huge": far, "tiny": 1 / far}.get(kind, 1)
`;

async function make(dtype, kind, [rows, columns], definite = false) {
  const { values, shape } = await oracle(PRELUDE + MAKE, { dtype, kind, rows, columns, definite });
  return runtime.tensor(values, shape, { dtype });
}

async function expectSmall(label, code, variables) {
  const ratios = await oracle(PRELUDE + code, { dtype: variables.a.dtype, ...variables });
  for (const [at, { values }] of ratios.entries())
    expect(values[0], `${label}, ratio ${at}`).toBeLessThan(MAX_RATIO);
}

const REGULAR = ["ordinary", "graded", "clustered", "graded rows", "huge", "tiny"];
const ANY = [...REGULAR, "rank-deficient", "ones"];
const SQUARES = [1, 2, 7, 33, 65].map((order) => [order, order]);
// prettier-ignore
const RECTANGLES = [[1, 5], [5, 1], [70, 35], [35, 70], [9, 40]];

/** Every kind at the small shapes, and the kinds in turn at those that cross the wide blocks. */
function cases(kinds, small, large) {
  return [
    ...kinds.flatMap((kind) => small.map((shape) => [kind, shape])),
    ...large.map((shape, at) => [kinds[(at + 1) % kinds.length], shape]),
  ];
}

// prettier-ignore
const [LARGE_SQUARES, LARGE_RECTANGLES] = [[[129, 129], [291, 291]], [[300, 259], [131, 290], [4200, 34]]];

describe.skipIf(!hasOracle).each(["f64", "f32"])("residuals in %s", (dtype) => {
  test("cholesky", async () => {
    for (const [kind, shape] of cases(REGULAR, SQUARES, LARGE_SQUARES)) {
      const a = await make(dtype, kind, shape, true);
      const code = `
assert (np.triu(l, 1) == 0).all() and (np.diag(l) > 0).all()
a = exact(np.tril(a) + np.tril(a, -1).T)
d = np.sqrt(np.diag(a))[:, None]
[ratio((exact(l) @ exact(l).T - a) / d / d.T, norm(a / d / d.T))]`;
      await expectSmall(`${kind} ${shape}`, code, { a, l: cholesky(a) });
    }
  });

  test("lu", async () => {
    for (const [kind, shape] of cases(
      ANY,
      [...SQUARES, ...RECTANGLES],
      [...LARGE_SQUARES, ...LARGE_RECTANGLES],
    )) {
      const a = await make(dtype, kind, shape);
      const code = `
assert (np.triu(l) == np.eye(*l.shape)).all() and (np.abs(l) <= 1).all() and (np.tril(u, -1) == 0).all()
assert (np.sort(p) == np.arange(len(p))).all()
[ratio(exact(l)[p] @ exact(u) - a, norm(exact(a)))]`;
      await expectSmall(`${kind} ${shape}`, code, { a, ...lu(a, { pIndices: true }) });
    }
  });

  test("qr", async () => {
    for (const [kind, shape] of cases(
      ANY,
      [...SQUARES, ...RECTANGLES],
      [...LARGE_SQUARES, ...LARGE_RECTANGLES],
    )) {
      const a = await make(dtype, kind, shape);
      const code = `
assert (np.tril(r, -1) == 0).all()
q = exact(q)
[ratio(q @ exact(r) - a, norm(exact(a))), ratio(q.T @ q - np.eye(q.shape[1]), len(q) / q.shape[1])]`;
      const mode = shape[0] === 70 || shape[0] === 300 ? "complete" : "reduced";
      await expectSmall(`${kind} ${shape}`, code, { a, ...qr(a, mode) });
    }
  });

  test("solve and inv", async () => {
    for (const [kind, shape] of cases(REGULAR, SQUARES, LARGE_SQUARES)) {
      const [a, b] = [await make(dtype, kind, shape), await make(dtype, kind, [shape[0], 37])];
      const code = `
a, x, y = exact(a), exact(x), exact(y)
[ratio(a @ x - b, norm(a) * norm(x)), ratio(a @ y - np.eye(len(a)), norm(a) * norm(y))]`;
      await expectSmall(`${kind} ${shape}`, code, { a, b, x: solve(a, b), y: inv(a) });
    }
  });

  test("solveTriangular, element by element", async () => {
    for (const [at, [kind, shape]] of cases(REGULAR, SQUARES, LARGE_SQUARES).entries()) {
      const { r: a } = qr(await make(dtype, kind, shape));
      const [lower, transposeA] = [at % 2 === 1, at % 4 > 1];
      const given = lower ? a.transpose() : a;
      const b = await make(dtype, kind, [shape[0], 3]);
      const code = `
a, x = exact(a.T if transposeA else a), exact(x)
[ratio((a @ x - b) / (np.abs(a) @ np.abs(x)), 1)]`;
      const x = solveTriangular(given, b, { lower, transposeA });
      await expectSmall(`${kind} ${shape}`, code, { a: given, b, x, transposeA });
    }
  });
});
