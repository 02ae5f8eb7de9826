// What a user of the operations along an axis sees: shapes, refusals, accuracy, fusion and the page's example.

import type { Kernel } from "@samebit/kernel";
import type { Plugin } from "@samebit/plugin-api";
import { examples, runExample } from "@samebit/vitest-config/docs";
import { describe, expect, test } from "vitest";
import { add, argmax, argmin, cast, layerNorm, logSoftmax, max, mean, min, multiply } from "../src/index.js";
import { rmsNorm, slice, softmax, sum, topK, transpose, tril, zeros, type Tensor } from "../src/index.js";
import { check, disguised, draw, expectBits, host, watched } from "./axis-checks.js";
import { checking } from "./backends.js";

const floats = (values: number[], shape?: number[]) => host.tensor(Float32Array.from(values), shape);
const read = async (x: Tensor) => Array.from(await x.read());

test("shapes and types follow NumPy", async () => {
  const x = floats([1, 5, 3, 4, 2, 6], [2, 3]);
  expect(
    [sum(x), sum(x, { keepDims: true }), max(x, { axis: -2 }), mean(x, { axis: 1, keepDims: true })].map(
      (y) => y.shape,
    ),
  ).toEqual([[], [1, 1], [3], [2, 1]]);
  expect(await read(sum(x, { axis: 0 }))).toEqual([5, 7, 9]);
  expect(await read(argmin(x, { axis: 1 }))).toEqual([0, 1]);
  expect(await read(argmax(transpose(x)))).toEqual([5]);
  expect(await read(sum(floats([7], [])))).toEqual([7]);
  const total = sum(host.tensor(new Int8Array(1000).fill(127)));
  expect(await total.read()).toEqual(Int32Array.of(127000));
});

test("NaN ranks first, zeros tie and keep their signs, and ties go to the lower index", async () => {
  const x = floats([-0, 2, NaN, 0, 2, NaN, -Infinity]);
  const { values, indices } = topK(x, 7);
  expect(await read(indices)).toEqual([2, 5, 1, 4, 0, 3, 6]);
  expect(await read(values)).toEqual([NaN, NaN, 2, 2, -0, 0, -Infinity]);
  expect(await Promise.all([argmax(x), argmin(x), max(x), min(x)].map(read))).toEqual([
    [2],
    [2],
    [NaN],
    [NaN],
  ]);
  const both = floats([-0, 0, -0]);
  expect(await Promise.all([argmax(both), max(both), min(both)].map(read))).toEqual([[0], [0], [-0]]);
});

test("softmax gives 0 for -Inf, and NaN throughout for NaN, +Inf or only -Inf", async () => {
  const x = floats([-Infinity, 3, NaN, 3, Infinity, 3, -Infinity, -Infinity], [4, 2]);
  const undefinedRows = Array<number>(6).fill(NaN);
  expect(await read(softmax(x))).toEqual([0, 1, ...undefinedRows]);
  expect(await read(logSoftmax(x))).toEqual([-Infinity, 0, ...undefinedRows]);
});

test("softmax's terms have the bits of exp, down through the subnormals", async () => {
  await check(host, "softmax", {
    shape: [25, 8000],
    axis: 1,
    values: (at) => (at % 8000 === 0 ? 0 : -85 - at / 10000),
  });
});

test("empty tensors", async () => {
  const empty = zeros(await checking.open(), [3, 0]);
  expect(await read(sum(empty, { axis: 1 }))).toEqual([0, 0, 0]);
  expect(await read(sum(empty))).toEqual([0]);
  expect(await read(mean(empty, { axis: 1 }))).toEqual([NaN, NaN, NaN]);
  const results = [
    max(empty, { axis: 0 }),
    softmax(empty),
    layerNorm(empty, { axis: 0 }),
    topK(empty, 2, { axis: 0 }).values,
    topK(empty, 0).indices,
  ];
  expect(results.map(({ shape }) => shape)).toEqual([[0], [3, 0], [3, 0], [2, 0], [3, 0]]);
  expect(await Promise.all(results.map(read))).toEqual(results.map(() => []));
});

test("a mistake is refused at the call", () => {
  const x = zeros(host, [2, 3]);
  const integers = zeros(host, [3], { dtype: "i32" }) as never;
  const refusals: [() => unknown, string][] = [
    [() => sum(x, { axis: 2 }), "sum: a tensor of rank 2 has no axis 2"],
    [() => softmax(zeros(host, [])), "softmax: a tensor of rank 0 has no axis -1"],
    [() => argmax(zeros(host, [2, 0])), "argmax: it needs at least one element"],
    [() => mean(integers), "not i32"],
    [() => logSoftmax(integers), "not i32"],
    [() => topK(x, 4), "from 0 to the axis's length of 3, and is 4"],
    [() => topK(x, 1.5), "`k` is 1.5, and must be a whole number"],
    [() => rmsNorm(x, { weight: zeros(host, [2]) }), "the weight must be f32 [3], and is f32 [2]"],
    [() => layerNorm(x, { bias: integers }), "the bias must be f32 [3], and is i32 [3]"],
    [() => layerNorm(x, { epsilon: -1 }), "epsilon must be"],
  ];
  for (const [call, message] of refusals) expect(call).toThrow(message);
});

test("a row has the same bits alone, in a batch, and as a column", async () => {
  const x = draw(host, "f32", [20, 777]);
  const row = (y: Tensor<"f32">) => slice(y, { start: 13, end: 14 });
  const columns = add(transpose(x), 0);
  for (const operation of [softmax, layerNorm]) {
    const alone = await read(operation(row(x)));
    await expectBits(row(operation(x)), alone, "in a batch");
    await expectBits(row(transpose(operation(columns, { axis: 0 }))), alone, "as a column");
  }
});

describe("against f64", () => {
  const total = (values: number[]) => values.reduce((a, b) => a + b);
  const UNIT = 2 ** -24;

  test("a million positive terms stay within a few roundings, where a plain loop would not", async () => {
    const x = draw(host, "f32", [1_000_000], (_, random) => random());
    const values = await read(x);
    // Two levels round a term at most 69 times each, and unbiased roundings grow as their square root.
    const bound = Math.sqrt(2 * 69) * UNIT;
    const error = (value = NaN) => Math.abs(value / total(values) - 1);
    expect(error((await read(sum(x)))[0])).toBeLessThan(bound);
    expect(error(values.reduce((a, b) => Math.fround(a + b)))).toBeGreaterThan(bound);
  });

  test("softmax and the norms", async () => {
    const x = draw(host, "f32", [5000], (_, random) => 100 + 8 * random());
    const values = await read(x);
    const worst = async (
      y: Tensor,
      exact: (value: number) => number,
      scale = (value: number) => Math.abs(value),
    ) => Math.max(...(await read(y)).map((got, at) => Math.abs(got - exact(values[at] ?? NaN)) / scale(got)));
    const logTotal = Math.log(total(values.map(Math.exp)));
    const centre = total(values) / values.length;
    const rootMeanSquare = (about: number) =>
      Math.sqrt(total(values.map((value) => (value - about) ** 2)) / values.length + 1e-5);
    const [deviation, size] = [rootMeanSquare(centre), rootMeanSquare(0)];
    expect(await worst(softmax(x), (value) => Math.exp(value - logTotal))).toBeLessThan(10 * UNIT);
    expect(await worst(logSoftmax(x), (value) => value - logTotal)).toBeLessThan(10 * UNIT);
    expect(await worst(rmsNorm(x), (value) => value / size)).toBeLessThan(10 * UNIT);
    // The mean's own rounding bounds the error, so it is measured against the mean.
    expect(
      await worst(
        layerNorm(x),
        (value) => (value - centre) / deviation,
        () => centre / deviation,
      ),
    ).toBeLessThan(10 * UNIT);
  });
});

describe.each([4, undefined] as const)("an epilogue, with serialLanes of %s", (serialLanes) => {
  test.each([
    { shape: [5, 72], axis: 1, saved: 4 },
    { shape: [19, 7], axis: 1, saved: 4 },
    { shape: [72, 5], axis: 0, saved: 4 },
    { shape: [72, 5], axis: 0, saved: 1, maxBindings: 8 },
  ])("saves launches and keeps the bits of $shape", async ({ shape, axis, saved, maxBindings = 32 }) => {
    const run = async (environment: Record<string, string>) => {
      const runtime = await disguised(checking.plugin, { serialLanes, environment, limits: { maxBindings } });
      const [x, residual] = [draw(runtime, "f16", shape), draw(runtime, "f16", shape, undefined, 2)];
      const weight = draw(runtime, "f16", shape.slice(axis, axis + 1));
      const y = runtime.scope(() => {
        const normal = layerNorm(x, { axis, weight, bias: weight });
        return cast(tril(multiply(add(normal, residual), maxBindings === 8 ? x : 3)), "f32");
      });
      return { values: await read(y), launches: runtime.statistics().launchesIssued };
    };
    const [fused, apart] = [await run({}), await run({ SAMEBIT_OPT_DISABLE: "epilogue" })];
    expect(fused.values).toEqual(apart.values);
    expect(apart.launches - fused.launches).toBeGreaterThanOrEqual(saved);
  });
});

async function softmaxKernel(environment: Record<string, string>, grants?: { "fast-math": string }) {
  const kernels: Kernel[] = [];
  const plugin: Plugin = watched(checking.plugin, (device) => {
    const compile = device.compile.bind(device);
    device.compile = (kernel, options) => {
      kernels.push(kernel);
      return compile(kernel, options);
    };
  });
  const runtime = await disguised(plugin, { serialLanes: undefined, environment });
  const values = await read(softmax(draw(runtime, "f32", [2, 64]), { grants }));
  const kernel = kernels.find(({ name }) => name === "normalise");
  const bytes = kernel?.workgroupArrays.reduce((all, { length }) => all + 4 * length, 0);
  return { values, bytes: bytes ?? NaN, nativeExp: JSON.stringify(kernel).includes('"operation":"exp"') };
}

test("SAMEBIT_SOFTMAX_PAD_KB adds workgroup memory where it fits, and changes no bit", async () => {
  const plain = await softmaxKernel({});
  expect(await softmaxKernel({ SAMEBIT_SOFTMAX_PAD_KB: "5" })).toEqual({
    ...plain,
    bytes: plain.bytes + 5120,
  });
  expect(await softmaxKernel({ SAMEBIT_SOFTMAX_PAD_KB: "500" })).toEqual(plain);
});

test("softmax takes the device's own exp only under fast-math", async () => {
  expect((await softmaxKernel({})).nativeExp).toBe(false);
  expect((await softmaxKernel({}, { "fast-math": "a test" })).nativeExp).toBe(true);
});

test("the page's example prints what it says", async () => {
  const [code = ""] = examples(new URL("../../../docs/reductions.md", import.meta.url));
  const promised = [...code.matchAll(/console\.log.*\/\/ (.*)/g)].map(([, line]) => line);
  expect(promised).not.toEqual([]);
  expect((await runExample(code)).stdout.trim().split("\n")).toEqual(promised);
});
