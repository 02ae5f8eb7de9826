// Errors, batches, views, `compile` and memory.

import {
  add,
  broadcastTo,
  compile,
  concat,
  digest,
  eye,
  full,
  multiply,
  randomNormal,
  reshape,
} from "@samebit/core";
import { slice, transpose, writeRows, zeros } from "@samebit/core";
import { describe, expect, test } from "vitest";
import { cholesky, cov, inv, LinalgError, lu, qr, slogdet, solve, solveTriangular } from "../../src/index.js";
import { open } from "../runtimes.js";
import { runtime } from "./shared.js";

const eager = await open(undefined, { environment: { SAMEBIT_EAGER: "1" } });

const OPERATIONS = {
  cholesky,
  cov,
  inv,
  lu,
  qr,
  slogdet,
  solve: (a) => solve(a, a),
  solveTriangular: (a) => solveTriangular(a, a, { lower: true }),
};

const listed = (result) => (result.dtype ? [result] : Object.values(result));
const digests = (result) => Promise.all(listed(result).map((tensor) => digest(tensor)));
const matrix = (...rows) => runtime.tensor(rows.flat(), [rows.length, rows.length], { dtype: "f32" });

/** Every operation accepts these. */
function regular(...shape) {
  return add(
    randomNormal(runtime, shape, { seed: 1 }),
    multiply(eye(runtime, shape.at(-1)), shape.at(-1) + 4),
  );
}

function withElement(x, position, value) {
  const target = slice(
    x,
    position.map((start) => ({ start, length: 1 })),
  );
  writeRows(target, full(runtime, target.shape, value));
  return x;
}

async function expectFailure(result, code, message, batchIndex = []) {
  for (const tensor of listed(result)) {
    const error = await tensor.read().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(LinalgError);
    expect({ ...error, message: error.message }).toEqual({ name: "LinalgError", code, message, batchIndex });
  }
  // One fault is one error, which the read has reported.
  await runtime.finish();
}

describe.each(Object.entries(OPERATIONS))("%s", (name, operation) => {
  test("NaN or an infinity fails every result, and names its matrix", async () => {
    const parameter = name === "cov" ? "x" : "a";
    for (const [order, value] of [
      [3, NaN],
      [3, Infinity],
      [70, -Infinity],
    ]) {
      const a = withElement(regular(2, 3, order, order), [1, 2, order - 1, 1], value);
      await expectFailure(
        operation(a),
        "not-finite",
        `${name}: the matrix ${parameter}[1, 2] holds NaN or an infinity`,
        [1, 2],
      );
    }
  });

  test("a matrix alone has the bits that it has in a batch", async () => {
    for (const order of [5, 70, 270]) {
      const a = regular(3, order, order);
      const last = (x) => reshape(slice(x, { start: 2 }), x.shape.slice(1));
      expect(await digests(operation(last(a)))).toEqual(await digests(listed(operation(a)).map(last)));
    }
  });

  test("views give the bits of their copies, and no argument changes", async () => {
    const a = regular(140, 140);
    const before = await digest(a);
    const views = [
      transpose(a),
      slice(a, [{ step: -2 }, { step: -2 }]),
      broadcastTo(
        slice(a, [
          { start: 1, end: 4 },
          { start: 1, end: 4 },
        ]),
        [2, 3, 3],
      ),
    ];
    for (const view of [a, ...views])
      expect(await digests(operation(view))).toEqual(await digests(operation(concat([view]))));
    expect(await digest(a)).toBe(before);
  });

  test("compiled calls give the same bits, and a replay has its own verdict", async () => {
    const [a, compiled] = [regular(140, 140), compile(operation)];
    const expected = await digests(operation(a));
    expect(await digests(compiled(a))).toEqual(expected);
    const [failed] = listed(compiled(multiply(a, NaN)));
    await expect(failed.read()).rejects.toMatchObject({ code: "not-finite" });
    expect(await digests(compiled(a))).toEqual(expected);
  });

  test("unfused calls give the same bits, and keep no memory but their results", async () => {
    const a = regular(140, 140);
    const copy = await a.to(eager);
    const results = listed(operation(copy));
    expect(await digests(results)).toEqual(await digests(operation(a)));
    for (const tensor of [...results, copy]) tensor.dispose();
    await eager.finish();
    expect(eager.statistics().usedBytes).toBe(0);
  });
});

test("a zero pivot is named", async () => {
  const [singular, b] = [matrix([1, 2], [2, 4]), zeros(runtime, [2])];
  await expectFailure(solve(singular, b), "singular", "solve: the matrix a is singular: pivot 1 is zero");
  await expectFailure(
    solve(singular, zeros(runtime, [2, 0])),
    "singular",
    "solve: the matrix a is singular: pivot 1 is zero",
  );
  const late = withElement(concat([broadcastTo(eye(runtime, 70), [3, 70, 70])]), [1, 66, 66], 0);
  await expectFailure(inv(late), "singular", "inv: the matrix a[1] is singular: pivot 66 is zero", [1]);
  const sides = zeros(runtime, [4, 1, 70, 1]);
  await expectFailure(
    solveTriangular(late, sides),
    "singular",
    "solveTriangular: the matrix a[1] is singular: pivot 66 is zero",
    [1],
  );
  await expectFailure(
    cholesky(late),
    "not-positive-definite",
    "cholesky: the matrix a[1] is not positive definite: pivot 66 is not positive",
    [1],
  );
});

test("a pivot that only rounding left counts as zero, and a small one that is real does not", async () => {
  const of = (dtype, ...rows) => runtime.tensor(rows, { dtype });
  for (const [dtype, epsilon] of [
    ["f32", 2 ** -23],
    ["f64", 2 ** -52],
  ]) {
    const counting = of(dtype, [1, 2, 3], [4, 5, 6], [7, 8, 9]);
    await expectFailure(inv(counting), "singular", "inv: the matrix a is singular: pivot 2 is zero");
    const batch = of(
      dtype,
      [
        [3, 6],
        [1, 3],
      ],
      [
        [3 * 2 ** 90, 6],
        [2 ** 90, 2],
      ],
    );
    await expectFailure(
      solve(batch, batch),
      "singular",
      "solve: the matrix a[1] is singular: pivot 1 is zero",
      [1],
    );
    const { sign, logabsdet } = slogdet(counting);
    expect([await sign.item(), await logabsdet.item()]).toEqual([0, -Infinity]);

    const close = of(dtype, [1, 1], [1, 1 + epsilon]);
    const uneven = of(dtype, [2 ** 60, 2 ** 60], [2 ** -60, 2 ** -59]);
    for (const a of [close, uneven, transpose(uneven)])
      expect(await solve(a, a).toArray()).toEqual([
        [1, 0],
        [0, 1],
      ]);
  }
  const late = withElement(withElement(eye(runtime, 70), [3, 3], 3), [66, 3], 1);
  withElement(withElement(late, [3, 66], 6), [66, 66], 2);
  await expectFailure(inv(late), "singular", "inv: the matrix a is singular: pivot 66 is zero");
});

test("an indefinite matrix, a bad right side and an overflow are errors", async () => {
  await expectFailure(
    cholesky(matrix([1, 2], [2, 1])),
    "not-positive-definite",
    "cholesky: the matrix a is not positive definite: pivot 1 is not positive",
  );
  const b = withElement(zeros(runtime, [3, 2, 1]), [2, 0, 0], NaN);
  await expectFailure(
    solve(eye(runtime, 2), b),
    "not-finite",
    "solve: the matrix b[2] holds NaN or an infinity",
    [2],
  );
  const huge = matrix([3e38, 3e38], [-3e38, 3e38]);
  await expectFailure(inv(huge), "overflow", "inv: the matrix a overflows at pivot 1; scale it down");
  await expectFailure(slogdet(huge), "overflow", "slogdet: the matrix a overflows at pivot 1; scale it down");
});

test("qr keeps the digits of rows and columns that are far smaller than the rest", async () => {
  const { r } = qr(matrix([1e30, 1, 1e-42], [0, 3e-22, 0], [0, 4e-22, 0]));
  const values = await r.read();
  expect([values[0], values[1], values[2]]).toEqual([1e30, 1, 1e-42].map(Math.fround));
  expect(values[4] / -5e-22).toBeCloseTo(1, 6);
});

test("a right side has the same bits alone as among others", async () => {
  const [a, b] = [regular(200, 200), randomNormal(runtime, [200, 50], { seed: 2 })];
  const column = (x) => slice(x, { axis: 1, start: 41, length: 1 });
  expect(await digest(solve(a, column(b)))).toBe(await digest(column(solve(a, b))));
});

test("mistakes are refused at the call", () => {
  const of = (...shape) => zeros(runtime, shape);
  const mistakes = [
    [() => qr(of(3)), "qr: `a` needs at least two axes, and is [3]"],
    [() => qr(of(3, 3), "r"), 'qr: `mode` is "r"'],
    [() => inv(of(2, 3)), "inv: `a` must be square, and is [2, 3]"],
    [() => lu(zeros(runtime, [2, 2], { dtype: "f16" })), "lu: the type must be one of f64, f32, not f16"],
    [() => solve(of(2, 2), of(3)), "solve: a is [2, 2] and b is [3]: b needs 2 rows"],
    [() => solve(of(2, 2), of()), "b needs an axis"],
    [() => solve(of(2, 2, 2), of(3, 2, 1)), "the batches do not broadcast"],
    [() => solve(of(2, 2), zeros(runtime, [2], { dtype: "f64" })), "a is f32 and b is f64; cast one of them"],
    [
      () => cov(of(5, 1)),
      "cov: it needs more observations than `ddof` (1), and [5, 1] has 1 in each row; see `rowvar`",
    ],
  ];
  for (const [call, message] of mistakes)
    expect(call).toThrow(
      expect.objectContaining({ code: "invalid-argument", message: expect.stringContaining(message) }),
    );
});
