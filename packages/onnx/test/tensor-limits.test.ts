// Accuracy at the ends of each function's range, i64's 32 bits, refusals, and lengths that vary.

import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { afterAll, describe, expect, test } from "vitest";
import { loadModel } from "../src/index.js";
import { host, model, node, TYPE_CODES } from "./build.js";
import { constant, oneNode, runOnce } from "./one-node.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

const vector = (type, ...values) => host(type, [values.length], values);
const list = (...values) => constant(vector("i64", ...values));
const scalar = (type, value) => constant(host(type, [], [value]));
const run = async (...given) => [...(await runOnce(runtime, oneNode(...given)))[0].data];

describe.each([
  { type: "f32", digits: 24, leastExponent: -149, mostExponent: 128 },
  { type: "f64", digits: 53, leastExponent: -1074, mostExponent: 1024 },
])("in $type", ({ type, digits, leastExponent, mostExponent }) => {
  const spread = (least, most, count) =>
    Array.from({ length: count }, (_, at) => least + ((most - least) * at) / count);
  const sizes = [
    ...[0, 1, Infinity, NaN],
    ...[...spread(leastExponent, mostExponent, 3001), ...spread(-6, 7, 9001)].map(
      (exponent) => 2 ** exponent,
    ),
    ...spread(-digits, 0, 501).flatMap((exponent) => [1 - 2 ** exponent, 1 + 2 ** exponent]),
    ...spread(0.99, 1.01, 501).map((factor) => factor * mostExponent * Math.LN2),
  ];
  const x = host(type, [2 * sizes.length], [...sizes, ...sizes.map((size) => -size)]);

  function errorUlp(given, exact) {
    if (Object.is(given, type === "f32" ? Math.fround(exact) : exact)) return 0;
    const ulp = 2 ** Math.max(Math.floor(Math.log2(Math.abs(exact))) + 1 - digits, leastExponent);
    return Math.abs(given - exact) / ulp || Infinity;
  }

  test.each(["Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh"])(
    "%s is within 4 ulp",
    async (name) => {
      const errors = (await run(name, [x])).map((y, at) => errorUlp(y, Math[name.toLowerCase()](x.data[at])));
      const worst = Math.max(...errors);
      expect(worst, `at ${x.data[errors.indexOf(worst)]}`).toBeLessThanOrEqual(4);
    },
  );

  test("Pow keeps C's special cases where it has steps of its own", async () => {
    const bases = vector(type, -Infinity, -4, -0, 0, 4, Infinity, NaN);
    expect(await run("Pow", [bases, scalar(type, 0.5)])).toEqual([Infinity, NaN, 0, 0, 2, Infinity, NaN]);
    expect(await run("Pow", [bases, scalar(type, 3)])).toEqual([-Infinity, -64, -0, 0, 64, Infinity, NaN]);
    expect(await run("Pow", [vector(type, -1), scalar("i64", 2 ** 24 + 1)])).toEqual([-1]);
  });
});

describe("an i64 on the device", () => {
  const [MOST, LEAST] = [2 ** 31 - 1, -(2 ** 31)];
  const i64 = (...values) => vector("i64", ...values);
  const toI64 = [{ to: TYPE_CODES.i64 }, { types: ["i64"] }];
  const added = [{ reduction: "add" }];

  // Each makes a node from a step, which is 0 for the last result that fits, and 1 for one past it.
  test.each([
    ["Add", (step) => [[i64(MOST - 1), i64(1 + step)]], MOST],
    ["Sub", (step) => [[i64(LEAST + 1), scalar("i64", 1 + step)]], LEAST],
    ["Mul", (step) => [[i64(-65536), i64(32768 + step)]], LEAST],
    ["Div", (step) => [[i64(-MOST - step), i64(-1)]], MOST],
    ["Neg", (step) => [[i64(-MOST - step)]], MOST],
    ["Abs", (step) => [[i64(-MOST - step)]], MOST],
    ["Pow", (step) => [[i64(-2), i64(31 + step)]], LEAST],
    ["Pow", (step) => [[i64(3), vector("f32", 19 + step)]], 3 ** 19],
    ["ReduceSum", (step) => [[i64(MOST, MOST, -MOST + step)]], MOST],
    ["ReduceProd", (step) => [[i64(65536, 65536, step)]], 0],
    ["CumSum", (step) => [[i64(MOST - 1, 1 + step), scalar("i64", 0)]], MOST],
    ["ScatterElements", (step) => [[i64(MOST - 2), i64(0, 0), i64(1, 1 + step)], ...added], MOST],
    ["Cast", (step) => [[vector("f64", MOST + 0.5 + step)], ...toI64], MOST],
    ["Cast", (step) => [[vector("u32", MOST + step)], ...toI64], MOST],
    ["Range", (step) => [[MOST - 4 + step, MOST + 2, 2].map((value) => scalar("i64", value))], MOST],
  ])("fails in %s where it would wrap, and only there (%#)", async (operator, make, last) => {
    expect((await run(operator, ...make(0))).at(-1)).toBe(last);
    await expect(run(operator, ...make(1))).rejects.toMatchObject({
      code: "unsupported",
      message: expect.stringContaining("32 bits"),
    });
  });

  test("is no error where an infinity is cast, which saturates", async () => {
    const found = await run("Cast", [vector("f32", -Infinity, Infinity, NaN, 3)], ...toI64);
    expect([...found]).toEqual([-MOST - 1, MOST, 0, 3]);
  });
});

describe("a mistake is named", () => {
  const x = host("f32", [2, 3], [1, 2, 3, 4, 5, 6]);
  const tuples = (...values) => host("i64", [1, values.length], values);

  test.each([
    ["Add", [x, scalar("f64", 1)], {}, /one type, and are f32 and f64/],
    ["Reshape", [x, list(4, -1)], {}, /\[2, 3\] cannot be reshaped to \[4, -1\]/],
    ["Reshape", [x, list(-1, -1)], {}, /cannot be reshaped/],
    ["Squeeze", [x, list(1)], {}, /axis 1 of \[2, 3\]/],
    ["ReduceSum", [x, list(1, -1)], {}, /name one twice/],
    ["Slice", [x, list(0), list(1), list(0), list(0)], {}, /step must not be 0/],
    ["Split", [x, list(3)], {}, /do not make up axis 0/],
    ["Pad", [x, list(0, -2, 0, -2)], {}, /crop more than axis 1/],
    ["Pad", [x, list(0, 0, 0, 0)], { mode: "mirror" }, /not "mirror"/],
    ["Range", [1, 2, 0].map((value) => scalar("i64", value)), {}, /in steps of 0/],
    ["Gather", [x, list(2)], {}, /index 2 lies outside axis 0/],
    ["Gather", [x, vector("i64", 2)], {}, /\b2\b/],
    ["GatherND", [x, tuples(0, 3)], {}, /index at \[0, 1\] lies outside \[2, 3\]/],
    ["ScatterND", [x, tuples(1, -4), vector("f32", 1)], {}, /lies outside/],
    [
      "ScatterElements",
      [x, tuples(3), host("f32", [1, 1], [1])],
      { axis: 1, reduction: "max" },
      /lies outside/,
    ],
    ["TensorScatter", [x, host("f32", [2, 1], [1, 2]), vector("i64", 0, 3)], { axis: 1 }, /\b3\b/],
    ["Compress", [x, vector("bool", 0, 0, 1)], { axis: 0 }, /past the end/],
  ])("%s (%#)", (operator, inputs, attributes, message) =>
    expect(run(operator, inputs, attributes, { opset: 24 })).rejects.toThrow(message),
  );

  test("a fold is refused before it fills the host's memory", async () => {
    const nodes = [
      node("ConstantOfShape", ["huge"], "zeros", { value: list(0) }),
      node("ReduceSum", ["zeros"], "length"),
      node("ConstantOfShape", ["length"], "y"),
    ];
    const bytes = model({ nodes, initializers: { huge: list(2 ** 40) }, outputs: ["y"] });
    await expect(runOnce(runtime, { bytes, inputs: {} })).rejects.toMatchObject({ code: "too-large" });
  });
});

test("a new length compiles no new kernel", async () => {
  const nodes = [
    node("Shape", ["x"], "shape"),
    node("Gather", ["shape", "zero"], "length"),
    node("Range", ["zero", "length", "one"], "positions"),
    node("Add", ["positions", "length"], "later"),
    node("Cast", ["later"], "floats", { to: TYPE_CODES.f32 }),
    node("Unsqueeze", ["floats", "last"], "column"),
    node("Mod", ["column", "x"], "remainders", { fmod: 1 }),
    node("Concat", ["remainders", "x"], "joined", { axis: 0 }),
    node("Pad", ["joined", "pads"], "padded"),
    node("Trilu", ["padded"], "triangle"),
    node("Softmax", ["triangle"], "y"),
  ];
  const initializers = {
    zero: scalar("i64", 0),
    one: scalar("i64", 1),
    last: list(-1),
    pads: list(1, 0, 2, 0),
  };
  using loaded = await loadModel(
    runtime,
    model({ nodes, initializers, inputs: { x: { type: "f32", shape: ["n", 8] } }, outputs: ["y"] }),
  );
  const counts = [];
  for (const length of [5, 6, 7, 8, 13]) {
    const x = host("f32", [length, 8], Array(length * 8).fill(3));
    await runtime.scope(async () => (await loaded.run({ x })).y.read());
    counts.push(runtime.statistics().compiles);
  }
  expect(counts).toEqual(counts.map(() => counts[0]));
});
