// Making, indexing, reading and printing tensors, beside NumPy.

import { inspect } from "node:util";
import { hasOracle, oracle } from "@samebit/oracle";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import * as samebit from "../src/index.js";
import { methodNames } from "../src/operations/methods/names.js";
import { compiled } from "./backends.js";

const { arange, compile, digest, reshape, writeRows, zeros } = samebit;
const runtime = await compiled.open();
const tensor = runtime.tensor.bind(runtime);
const counting = (...shape) =>
  reshape(
    arange(
      runtime,
      shape.reduce((a, b) => a * b, 1),
    ),
    shape,
  );
const contents = async (x) => [x.dtype, x.shape, await x.toArray()];

describe("runtime.tensor", () => {
  // prettier-ignore
  test.each([
    [[3], "f32", [], 3],
    [[true], "bool", [], true],
    [[[[1, 2], [3, 0.1]]], "f32", [2, 2], [[1, 2], [3, Math.fround(0.1)]]],
    [[[[0.1]], { dtype: "f64" }], "f64", [1, 1], [[0.1]]],
    [[[[1, 2], [3, 4]], [4], { dtype: "u8" }], "u8", [4], [1, 2, 3, 4]],
    [[[[], []]], "f32", [2, 0], [[], []]],
    [[[NaN, -0, Infinity, 2 ** 24]], "f32", [4], [NaN, -0, Infinity, 2 ** 24]],
    [[[0.5, 2 ** 24 + 1]], "f32", [2], [0.5, 2 ** 24]],
    [[[[true], [false]]], "bool", [2, 1], [[true], [false]]],
    [[[1n, -2n]], "i32", [2], [1, -2]],
    [[BigInt64Array.of(-(2n ** 31n), 7n), [2, 1]], "i32", [2, 1], [[-(2 ** 31)], [7]]],
    [[BigUint64Array.of(2n ** 31n)], "u32", [1], [2 ** 31]],
    [[Uint8ClampedArray.of(255)], "u8", [1], [255]],
    [[[Float64Array.of(0.1, 2), Float64Array.of(3, 4)]], "f64", [2, 2], [[0.1, 2], [3, 4]]],
    [[{ dtype: "f16", shape: [1, 1], data: Uint16Array.of(0x3e00) }], "f16", [1, 1], [[1.5]]],
    [[{ dtype: "f16", shape: [], data: Uint16Array.of(0x3e00) }, { dtype: "bf16" }], "bf16", [], 1.5],
    [[{ dtype: "u32", shape: [], data: Uint16Array.of(3) }, { dtype: "f16" }], "f16", [], 3],
    [[[0.5, 2n]], "f32", [2], [0.5, 2]],
    [[{ dtype: "bool", shape: [2], data: Uint8Array.of(1, 0) }], "bool", [2], [true, false]],
  ])("takes %o", async (given, ...expected) => {
    expect(await contents(tensor(...given))).toEqual(expected);
  });

  const cycle = [];
  cycle.push(cycle);

  // prettier-ignore
  test.each([
    [[[[1, 2], [3]], [[1, 2], [3, 4]]], "ragged: data[0][1] is not an array of 2, as data[0][0] is"],
    [[[1], 2], "ragged: data[1] is not an array of 1"],
    [[1, [2]], "data[1] is an array, and f32 needs a number"],
    [[[1, "2"]], "data[0][1] is a string"],
    [[1, null], "data[1] is null"],
    [[1, true], "data[1] is a boolean"],
    [Array(2), "data[0] is undefined"],
    ["12", "data is a string"],
    [[1, 2 ** 24 + 1], "would round the whole number 16777217"],
    [[0.5, 1e39], "1e+39 is past the range of f32"],
    [BigInt64Array.of(2n ** 31n), "2147483648 is not a value of i32"],
    [[2n ** 63n - 1n], "9223372036854775807 is not a value of i32"],
    [[Float32Array.of(1), Float64Array.of(1)], "give a dtype for data that is Float32Array and Float64Array"],
    [{ dtype: "f32", shape: [2], data: Float32Array.of(1) }, "must have 2 elements"],
    [{ dtype: "f32", shape: [1], data: [[1, 2]] }, "in one flat array"],
    [[zeros(runtime, [1])], "data[0] is a tensor, which `stack` can join"],
    [Promise.resolve([1]), "is a promise; await it"],
    [zeros(runtime, [1]), "is a tensor already"],
    [cycle, "nest more than 8 deep"],
    [Array(2 ** 16).fill(Array(2 ** 16)), "past the limit"],
  ].map(([data, message]) => ({ data, message })))("refuses with $message", ({ data, message }) => {
    expect(() => tensor(data)).toThrow(message);
  });
});

test("item reads one element, and a tensor is never taken for a number", async () => {
  const x = tensor([[2.5]]);
  expect([await x.item(), await x.gt(1).item()]).toEqual([2.5, true]);
  await expect(counting(2, 3).item()).rejects.toThrow("item: it needs one element, and [2, 3] has 6");
  expect(() => x < 3).toThrow("use `await x.item()`");
  expect([`${x}`, inspect(x)]).toEqual(["Tensor f32 [1, 1]", expect.stringContaining("await x.print()")]);
});

test.each(["item", "toArray", "format", "print"])("%s names its line in a compiled function", (name) => {
  expect(() => compile((x) => x[name]())(tensor(1))).toThrow(new RegExp(`^${name}: .*everyday\\.test\\.ts`));
});

describe("methods", () => {
  test("every operation on a tensor is one, and hides no other member", () => {
    const names = samebit.listOperations().flatMap(methodNames);
    const x = tensor(1);
    expect(names.filter((name) => typeof x[name] !== "function")).toEqual([]);
    const members =
      "dtype shape size runtime disposed read readBytes item toArray to keep dispose at format print T then";
    expect(new Set([...names, ...members.split(" ")]).size).toBe(names.length + members.split(" ").length);
  });

  test("a chain has the bits of the nested calls, compiled too", async () => {
    const { add, divide, multiply, randomUniform, sqrt } = samebit;
    const [m, v] = [1, 2].map((seed) => randomUniform(runtime, [5, 7], { seed }));
    const step = (m, v) => m.mul(0.01).div(v.sqrt().add(1e-8));
    const expected = await digest(divide(multiply(m, 0.01), add(sqrt(v), 1e-8)));
    expect([await digest(step(m, v)), await digest(compile(step)(m, v))]).toEqual([expected, expected]);
  });

  test.runIf(hasOracle)("the short names mean what the builder's do", async () => {
    const [a, b] = [tensor([5, -3, 2], { dtype: "i32" }), tensor([1, 2, 2], { dtype: "i32" })];
    const results = ["add", "sub", "mul", "eq", "ne", "lt", "le", "gt", "ge"].map((name) => a[name](b));
    results.push(a.neg(), a.gt(0).select(a, b), a.reshape([1, 3]).T);
    const expected = await oracle(
      "a + b, a - b, a * b, a == b, a != b, a < b, a <= b, a > b, a >= b, -a, np.where(a > 0, a, b), a[:, None]",
      { a, b },
    );
    for (const [at, x] of results.entries())
      expect({ shape: x.shape, values: [...(await x.read())] }).toEqual({
        ...expected[at],
        dtype: undefined,
      });
  });
});

describe("at", () => {
  const bound = fc.option(fc.integer({ min: -6, max: 6 }), { nil: "" });
  const term = fc.oneof(
    fc.integer({ min: -4, max: 3 }),
    fc.tuple(bound, bound, fc.constantFrom("", 1, 2, -1, -3)).map((parts) => parts.join(":")),
    fc.constantFrom(":", "...", null),
    fc.array(fc.integer({ min: -3, max: 2 }), { minLength: 1, maxLength: 3 }),
  );
  const python = (index) => (index === null ? "None" : Array.isArray(index) ? `[${index.join()}]` : index);

  test.runIf(hasOracle)("gives what NumPy's brackets give, and refuses what they refuse", async () => {
    const x = counting(3, 4, 5, 3);
    const lists = fc
      .array(term, { minLength: 1, maxLength: 5 })
      .filter((all) => all.filter(Array.isArray).length < 2);
    let accepted = 0;
    for (const indices of [
      [0, ":", [1, 2]],
      [":", 0, "...", [1], ":"],
      ...fc.sample(lists, { seed: 1, numRuns: 300 }),
    ]) {
      const text = indices.map(python).join(", ");
      const expected = await oracle(`x[${text},]`, { x }).catch(
        ({ message }) => expect(message).toContain("IndexError") && undefined,
      );
      if (!expected) {
        expect(() => x.at(...indices), text).toThrow(/^at: /);
        continue;
      }
      const found = indices.some(Array.isArray) || accepted % 2 ? x.at(...indices) : x.at(text);
      expect([found.shape, [...(await found.read())]], text).toEqual([expected.shape, expected.values]);
      accepted++;
    }
    expect(accepted).toBeGreaterThan(200);
  });

  test("is a view, takes a tensor of positions, and leaves nothing else behind", async () => {
    const x = counting(2, 3);
    writeRows(x.at(":, 1"), tensor([-1, -2], { dtype: "i32" }));
    expect(await x.at(":", tensor([[1n], [0n]])).toArray()).toEqual([
      [[-1], [0]],
      [[-2], [3]],
    ]);
    x.at().dispose();
    expect(await x.at(1, 2).item()).toBe(5);
  });

  test.each(
    [
      ["1.5", '"1.5" is not a position'],
      ["0,", '"" is not a position'],
      ["::0", "step must not be 0"],
      [0.5, "an index is a whole number"],
      [undefined, "an index is a whole number"],
      [2, "index 2 is out of range for axis 0, whose length is 2"],
      [tensor([true, false]), "use `where`"],
    ].map(([index, message]) => ({ index, message })),
  )("refuses with $message", ({ index, message }) => {
    expect(() => counting(2, 3).at(index)).toThrow(message);
  });
});

describe("format", () => {
  async function expectAsNumPy(x) {
    const { values } = await oracle("np.frombuffer(str(x).encode(), 'u1')", { x });
    expect(await x.format()).toBe(Buffer.from(values).toString());
  }

  test.runIf(hasOracle)("prints floats of any size as NumPy does", async () => {
    const special = fc.constantFrom(
      0,
      -0,
      NaN,
      Infinity,
      -Infinity,
      1e-4,
      1000,
      1e6,
      1e8,
      1e16,
      2 ** -9,
      5e-324,
      0.1,
    );
    const spread = (least, most) =>
      fc
        .tuple(
          fc.integer({ min: -9999, max: 9999 }),
          fc.constantFrom(1, 3, 8, 1000),
          fc.integer({ min: least, max: most }),
        )
        .map(([whole, divisor, exponent]) => Number(`${whole / divisor}e${exponent}`));
    const lines = [
      [-3, -3],
      [0, 0],
      [-9, 3],
      [-120, 120],
    ].map((range) =>
      fc.array(fc.oneof({ weight: 5, arbitrary: spread(...range) }, { weight: 1, arbitrary: special }), {
        minLength: 1,
        maxLength: 12,
      }),
    );
    for (const values of fc.sample(fc.oneof(...lines), { seed: 2, numRuns: 200 })) {
      for (const dtype of ["f64", "f32", "f16"]) {
        await expectAsNumPy(tensor(values, { dtype }));
        await expectAsNumPy(tensor(values[0], { dtype }));
      }
    }
  });

  test
    .runIf(hasOracle)
    .each(
      [[], [0], [2, 0], [40], [2, 3, 30], [2, 1, 2, 2], [1001], [7, 2, 100], [6, 200]].map((shape) => [
        shape,
      ]),
    )("lays %j out as NumPy does", async (shape) => {
    const x = counting(...shape).sub(9);
    for (const typed of [x, x.gt(0), x.cast("f64").div(7).T]) await expectAsNumPy(typed);
  });

  test("print writes it to the console", async () => {
    using log = vi.spyOn(console, "log").mockImplementation(() => undefined);
    await tensor([
      [1, 2.5],
      [3, 4],
    ]).print();
    expect(log.mock.calls).toEqual([["[[1.  2.5]\n [3.  4. ]]"]]);
  });
});
