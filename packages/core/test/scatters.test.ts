// Gathers along an axis, scatters and one-hot rows, against NumPy. The checking device takes a GPU's methods.

import { isLong, sampled } from "@samebit/drivers";
import { hasOracle, oracle } from "@samebit/oracle";
import { describe, expect, test } from "vitest";
import { add, arange, compile, gather, inferTypes, multiply, oneHot } from "../src/index.js";
import { randomNormal, scatter, scatterAdd, slice, sum, takeAlongAxis } from "../src/index.js";
import { writeRows, zeros } from "../src/index.js";
import { checking, compiled, generated } from "./backends.js";
import { DTYPES, isFloat, stored, upload, valuesOf } from "./element-values.js";
import { Draws, expectSame, range } from "./shape-cases.js";

const fastest = generated[0] ?? compiled;

/** `np.add.at` goes in index order. A spare entry at the end of the axis takes the values that are dropped. */
const SCATTER = `
  n = x.shape[axis]
  if indices.ndim == 1:
    shape = [-1 if at == axis else 1 for at in range(x.ndim)]
    indices = indices.reshape(shape) + np.zeros([1 if at == axis else m for at, m in enumerate(x.shape)], int)
  indices, values = np.broadcast_arrays(indices.astype(int), values)
  indices = np.clip(indices, -n, n - 1) if clamps else indices
  places = list(np.indices(indices.shape))
  places[axis] = np.where((-n <= indices) & (indices < n), indices % max(n, 1), n)
  result = np.concatenate([x, np.zeros_like(x, shape=[1 if at == axis else m for at, m in enumerate(x.shape)])], axis)
  result = result.astype("f4") if x.dtype == "f2" else result
  if adds: np.add.at(result, tuple(places), values.astype(result.dtype))
  else:
    for at in np.ndindex(indices.shape): result[tuple(place[at] for place in places)] = values[at]
  np.delete(result, n, axis)`;

async function expectScatter(adds, x, indices, values, axis, outOfRange = "drop") {
  const given = typeof values === "object" ? values : upload(x.runtime, x.dtype, [Number(values)], []);
  const variables = { x, indices, values: given, axis, adds, clamps: outOfRange === "clamp" };
  const expected = await oracle(SCATTER, variables);
  await expectSame(
    (adds ? scatterAdd : scatter)(x, indices, values, axis, { outOfRange }),
    { ...expected, values: expected.values.map((value) => stored(x.dtype, value)) },
    JSON.stringify([adds, x.dtype, x.shape, indices.shape, values.shape, axis, outOfRange]),
  );
}

/** Sizes that differ widely, so that a sum in another order has other bits. */
const uneven = (draws, dtype) =>
  isFloat(dtype) ? () => (draws.random() - 0.5) * 2 ** draws.between(-8, 8) : undefined;

function indicesFor(draws, shape, length) {
  const index = () =>
    draws.between(0, 15) ? draws.between(-length - 1, length) : draws.oneOf([-(2 ** 31), 2 ** 31 - 1]);
  return draws.tensor("i32", shape, index);
}

async function expectRandomScatter(draws, adds, dtype, lengths) {
  const shape = draws.shape(draws.between(1, 3), lengths);
  const axis = draws.between(0, shape.length - 1);
  const count = draws.oneOf([0, 1, 5, 9, 37, 37, 70]);
  const isRowForm = shape.length === 1 || draws.between(0, 1);
  const covered = shape
    .map((n) => (isRowForm || draws.between(0, 3) ? n : draws.between(0, n)))
    .with(axis, count);
  const narrowed = () => covered.map((n) => (draws.between(0, 4) ? n : Math.min(n, 1)));
  const value = draws.between(0, 3) ? uneven(draws, dtype) : undefined;
  const indices = indicesFor(draws, isRowForm ? [count] : narrowed(), shape[axis]);
  const values = draws.between(0, 5) ? draws.tensor(dtype, narrowed(), value) : dtype === "bool" || 3;
  const outOfRange = shape[axis] > 0 ? draws.oneOf(["drop", "clamp"]) : "drop";
  await expectScatter(adds, draws.tensor(dtype, shape, value), indices, values, axis, outOfRange);
}

async function expectRandomTake(draws, dtype, lengths) {
  const shape = draws.shape(draws.between(1, 4), lengths);
  const axis = draws.between(0, shape.length - 1);
  const narrowed = (length) => shape.map((n) => (draws.between(0, 3) ? n : 1)).with(axis, length);
  const length = shape[axis];
  const [x, indices] = [
    draws.tensor(dtype, narrowed(length)),
    indicesFor(draws, narrowed(draws.between(0, 9)), length),
  ];
  const outOfRange = length > 0 ? draws.oneOf(["zero", "clamp"]) : "zero";
  const code = `
    indices = np.clip(indices, -n, n - 1) if clamps else indices
    spare = np.pad(x, [(0, at == axis) for at in range(x.ndim)] + np.zeros(2, int))
    np.take_along_axis(spare, np.where((-n <= indices) & (indices < n), indices % max(n, 1), n), axis)`;
  const expected = await oracle(code, { x, indices, axis, n: length, clamps: outOfRange === "clamp" });
  await expectSame(
    takeAlongAxis(x, indices, axis, { outOfRange }),
    expected,
    JSON.stringify([x.shape, indices.shape, axis]),
  );
}

const typeAt = (at, adds = false) => DTYPES[at % (DTYPES.length - Number(adds))];

describe.runIf(hasOracle).each([fastest, checking])("on $name", (backend) => {
  const lengths = backend === checking ? undefined : [0, 1, 2, 3, 3, 5, 8, 19, 19];

  test("scatter keeps the last value, as a loop over the indices does", async () => {
    const draws = new Draws(await backend.open(), 1);
    for (const at of range(sampled(54))) await expectRandomScatter(draws, false, typeAt(at), lengths);
  });

  test("scatterAdd has the bits of np.add.at", async () => {
    const draws = new Draws(await backend.open(), 2);
    for (const at of range(sampled(96))) await expectRandomScatter(draws, true, typeAt(at, true), lengths);
  });

  test("takeAlongAxis matches NumPy", async () => {
    const draws = new Draws(await backend.open(), 3);
    for (const at of range(sampled(54))) await expectRandomTake(draws, typeAt(at), [0, 1, 2, 2, 3, 3, 4, 8]);
  });

  test("oneHot gives the rows of an identity matrix", async () => {
    const draws = new Draws(await backend.open(), 4);
    for (const dtype of DTYPES) {
      const [n, rank] = [draws.between(1, 9), draws.between(0, 2)];
      const indices = draws.tensor("i32", draws.shape(rank), () => draws.between(-n, n - 1));
      const axis = draws.between(-rank - 1, rank);
      const expected = await oracle("np.moveaxis(np.eye(n)[indices], -1, axis)", { n, indices, axis });
      await expectSame(oneHot(indices, n, { axis, dtype }), expected, dtype);
    }
  });

  test("work is cut to the binding limit, in the same order", async () => {
    const runtime = await backend.open();
    Object.assign(runtime.engine.target.capabilities.limits, { maxBindingBytes: 1024 });
    const draws = new Draws(runtime, 5);
    const forms = [
      [[300], [400], [400], 0],
      [[20, 30], [40], [40, 30], 0],
      [[3, 280], [3, 100], [3, 100], 1],
      [[2, 300], [34, 300], [34, 300], 0],
    ];
    for (const [shape, indexShape, valueShape, axis] of forms.slice(0, sampled(forms.length))) {
      const indices = indicesFor(draws, indexShape, shape[axis]);
      for (const [adds, dtype] of [
        [true, "f32"],
        [true, "i32"],
        [false, "f32"],
      ]) {
        const [x, values] = [shape, valueShape].map((one) => draws.tensor(dtype, one, uneven(draws, dtype)));
        await expectScatter(adds, x, indices, values, axis);
      }
    }
  });
});

test.runIf(hasOracle && isLong)(
  "PyTorch's scatters agree, where the indices cover only a part of the other axes",
  async () => {
    const draws = new Draws(await fastest.open(), 6);
    const [x, values] = [
      [4, 5, 6],
      [3, 9, 2],
    ].map((shape) => draws.tensor("f64", shape, uneven(draws, "f64")));
    const indices = draws.tensor("i32", values.shape, () => draws.between(0, 4));
    const code = "[f(t(x), 1, t(indices), t(values)) for f in (torch.scatter, torch.scatter_add)]";
    const [put, added] = await oracle(code, { x, indices, values });
    await expectSame(scatter(x, indices, values, 1), put, "scatter");
    await expectSame(scatterAdd(x, indices, values, 1), added, "scatterAdd");
  },
);

test.runIf(hasOracle).for([2, 7, 64])(
  "%d cores share rows, columns and entries with no change",
  async (computeUnits) => {
    const runtime = await fastest.open();
    Object.assign(runtime.engine.target.capabilities, { computeUnits });
    const draws = new Draws(runtime, 7);
    for (const [shape, count, axis] of [
      [[9, 150], 400, 0],
      [[5, 40], 900, 0],
      [[3, 6, 70], 300, 1],
      [[90, 4], 500, 1],
    ]) {
      const [x, values] = [shape, shape.with(axis, count)].map((one, seed) =>
        randomNormal(runtime, one, { seed }),
      );
      await expectScatter(true, x, indicesFor(draws, [count], shape[axis]), values, axis);
    }
  },
);

describe.each([fastest, checking])("on $name", (backend) => {
  test("an index out of range fails the result, unless the call says otherwise", async () => {
    const runtime = await backend.open();
    const [x, indices] = [upload(runtime, "f32", [1, 2, 3]), upload(runtime, "i32", [-1, 3, -5])];
    const calls = {
      takeAlongAxis: (options) => takeAlongAxis(x, indices, options),
      oneHot: (options) => sum(oneHot(indices, 3, options), { axis: 0 }),
      scatter: (options) => scatter(x, indices, x, options),
      scatterAdd: (options) => scatterAdd(x, indices, x, options),
    };
    const outcomes = [];
    for (const [name, call] of Object.entries(calls)) {
      await expect(add(call(), 1).read()).rejects.toMatchObject({
        code: "out-of-range",
        message: `${name} failed: index -5 is out of range for an axis of length 3`,
      });
      for (const outOfRange of [name.startsWith("scatter") ? "drop" : "zero", "clamp"])
        outcomes.push((await valuesOf(call({ outOfRange }))).join(""));
    }
    expect(outcomes).toEqual(["300", "331", "001", "102", "121", "322", "124", "426"]);
    await expect(scatter(zeros(runtime, [0]), indices, 1).read()).rejects.toThrow("axis of length 0");
    await expect(oneHot(indices, 0).read()).rejects.toThrow("axis of length 0");
    expect(await valuesOf(x)).toEqual([1, 2, 3]);
  });

  test("a half-precision sum is rounded once, and an entry that gets nothing keeps its sign", async () => {
    const runtime = await backend.open();
    const x = upload(runtime, "f16", [2048, -0]);
    expect(await valuesOf(scatterAdd(x, zeros(runtime, [40], { dtype: "i32" }), 1))).toEqual([2088, -0]);
  });
});

test("a result is a copy, even with no indices", async () => {
  const runtime = await compiled.open();
  const [x, none] = [upload(runtime, "f32", [1]), arange(runtime, 0)];
  const copies = [scatter(x, none, 5), scatterAdd(x, none, 5), takeAlongAxis(x, arange(runtime, 1))];
  writeRows(x, add(x, 1));
  expect(await Promise.all(copies.map(valuesOf))).toEqual([[1], [1], [1]]);
});

test("compiled, fused and eager calls agree, and a row alone equals that row in a batch", async () => {
  const program = (x, ids) => {
    const rows = multiply(gather(x, ids, 1), 0.1);
    const sums = scatterAdd(zeros(x.runtime, x.shape), ids, rows, 1);
    const marked = scatter(add(sums, 1), slice(ids, { end: 1 }), -1, 1);
    return add(marked, sum(oneHot(ids, 5), { axis: 0 }));
  };
  const outcomes = [];
  for (const [environment, wrap] of [[{ SAMEBIT_EAGER: "1" }], [{}], [{}, compile]]) {
    const runtime = await compiled.open({ environment });
    const run = wrap?.(program) ?? program;
    const [x, ids] = [randomNormal(runtime, [3, 5], { seed: 1 }), upload(runtime, "i32", [4, 1, 1, -1, 1])];
    run(multiply(x, 2), multiply(ids, 0));
    outcomes.push(await valuesOf(runtime.scope(() => run(x, ids))));
    expect(await valuesOf(run(slice(x, { start: 2 }), ids))).toEqual(outcomes[0].slice(10));
  }
  expect(outcomes[0].slice(2, 5)).toEqual([1, 1, 1]);
  expect(outcomes.slice(1)).toEqual([outcomes[0], outcomes[0]]);
});

test("types are inferred, and mistakes refused, with no device", () => {
  const [f32, i32] = ["f32", "i32"].map((dtype) => (...shape) => ({ dtype, shape }));
  const x = f32(4, 3);
  expect(inferTypes("takeAlongAxis", [f32(2, 1, 9), i32(1, 5, 3)])).toEqual([f32(2, 5, 3)]);
  expect(inferTypes("scatterAdd", [x, i32(7), f32(7, 3)])).toEqual([x]);
  const refusals = [
    ["takeAlongAxis", [x, i32(4)], "must have the rank of [4, 3]"],
    ["takeAlongAxis", [x, i32(2, 1)], "on every axis but 1"],
    ["takeAlongAxis", [x, x], "the indices must be i32"],
    ["scatter", [x, i32(), 1], "one axis, or the rank of [4, 3]"],
    ["scatter", [x, i32(7), f32(7)], "the values [7] do not broadcast to [7, 3]"],
    ["scatter", [x, i32(2, 3), f32(3, 3)], "do not broadcast"],
    ["scatter", [x, i32(2, 4), 1], "may pass [4, 3] only along axis 0"],
    ["scatter", [x, i32(2), i32(2, 3)], "f32 and i32 differ"],
    ["scatter", [i32(2), i32(2), 0.5], "0.5 is not a value of i32"],
    ["scatter", [f32(0), i32(2), 1, { outOfRange: "clamp" }], "no entry to clamp to"],
    ["scatterAdd", [{ dtype: "bool", shape: [2] }, i32(2), true], "not bool"],
    ["scatterAdd", [f32(2, 2 ** 20), i32(2 ** 20), 1], "past the limit"],
    ["oneHot", [i32(2 ** 20), 2 ** 20], "past the limit"],
  ];
  for (const [name, given, message] of refusals) expect(() => inferTypes(name, given)).toThrow(message);
});
