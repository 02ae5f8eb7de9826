import { hasOracle, oracle } from "@samebit/oracle";
import { expect, test } from "vitest";
import { add, compile, defineKernel, defineOperation, full, inferTypes, launch } from "../src/index.js";
import { listOperations, multiply, slice, zeros } from "../src/index.js";
import { compiled } from "./backends.js";

const runtime = await compiled.open();
const f32 = (...shape) => ({ dtype: "f32", shape });

const halves = defineOperation({
  name: "halves",
  summary: "Each half of `x + offset`",
  types: ["f32"],
  parameters: { x: "tensor" },
  options: { offset: "number", factor: "number" },
  positionalOption: "offset",
  results: "list",
  compute(x, { offset = 0, factor = 1 }) {
    const moved = multiply(add(x, full(x.runtime, [], offset)), x.runtime.tensor(Float32Array.of(factor)));
    return [slice(moved, { end: x.size / 2 }), slice(moved, { start: x.size / 2 })];
  },
});

const reverse = defineKernel(
  { name: "reverse", workgroupSize: 4, parameters: { x: { input: "f32" }, y: { output: "f32" } } },
  (k, { x, y }) => y.store(k.globalId.x, x.load(k.u32(3).sub(k.globalId.x))),
);

const launching = {
  name: "reversed",
  summary: "Four elements, backwards",
  types: ["f32"],
  parameters: { x: "tensor" },
  compute(x) {
    const y = zeros(x.runtime, x.shape);
    launch(reverse, { x, y }, { workgroups: 1 });
    return y;
  },
};

const values = (tensors) => Promise.all(tensors.map(async (x) => [...(await x.read())]));

test.runIf(hasOracle)("a positional option stands before the others, or in their place", async () => {
  const x = runtime.tensor(Float32Array.of(1, NaN, -0, 4));
  const expected = await oracle("np.split((x + offset) * 3, 2)", { x, offset: 2 });
  expect(await values(halves(x, 2, { factor: 3 }))).toEqual(expected.map((half) => half.values));
  expect(await values(halves(x, 2))).toEqual(await values(halves(x, { offset: 2 })));
  expect(await values(halves(x, undefined, { factor: 2 }))).toEqual(await values(halves(x, { factor: 2 })));
});

test("options that would be ignored or misread are refused", () => {
  const x = zeros(runtime, [4]);
  expect(() => halves(x, 1, { offset: 2 })).toThrow("halves: `offset` is given twice");
  expect(() => halves(x, { offset: 1 }, { factor: 2 })).toThrow("it takes one object of options");
  expect(() => halves(x, "1")).toThrow('`offset` is "1", and must be a number');
  expect(() => [x].map(halves)).toThrow("the last argument must be an object of named options");
  expect(() => halves(x, Promise.resolve(1))).toThrow("`offset` is a promise that needs `await`");
  expect(() => x.sum(new Set([0]))).toThrow("`axis` is a Set");
  expect(() => inferTypes("sum", [f32(4), new Set([0])])).toThrow("`axis` is a Set");
  expect(() => x.relu(new Map())).toThrow("such as { grants }, and is a Map");
  for (const rest of [
    [{ offset: 1 }, true],
    [1, undefined, { factor: 2 }],
    [1, {}, 2],
  ])
    expect(() => halves(x, ...rest)).toThrow("it takes one object of options");
});

const computedBy = (compute, results = undefined) =>
  defineOperation({
    name: "own",
    summary: "",
    types: ["f32"],
    parameters: { x: "tensor" },
    results,
    compute,
  });

test("disposing a result spares the arguments, and what the operation keeps", async () => {
  const x = runtime.tensor([1, 2]);
  const same = computedBy((x) => x);
  same(x).dispose();
  let table;
  const shifted = computedBy((x) => x.add((table ??= runtime.tensor([10, 20]).keep())));
  shifted(x).dispose();
  expect(await values([compile(same)(x), shifted(x)])).toEqual([
    [1, 2],
    [11, 22],
  ]);
});

test("results that are not those of the signature are refused", () => {
  const x = zeros(runtime, [4]);
  expect(() => computedBy((x) => ({ b: x.neg() }), ["a", "b"])(x)).toThrow("must return { a, b }");
  expect(() => computedBy((x) => x.neg(), "list")(x)).toThrow("must return an array of tensors");
  expect(() => computedBy((x) => Promise.resolve(x.neg()))(x)).toThrow("must not be async");
});

test("a compiled function does not keep the grants of an operation that called it", async () => {
  const x = runtime.tensor([1 + 2 ** -12]);
  const residue = compile((x) => x.mul(x).add(-1 - 2 ** -11));
  const outer = computedBy((x) => residue(x));
  const granted = outer(x, { grants: { "cross-kernel-contraction": "a test" } });
  expect(await values([granted, outer(x), residue(x)])).toEqual([[2 ** -24], [0], [0]]);
  expect(inferTypes(outer, [f32(3)])).toEqual([f32(3)]);
});

test("only the results of an operation outlive its call", async () => {
  const x = zeros(runtime, [4]);
  await runtime.finish();
  const before = runtime.statistics().usedBytes;
  for (const half of halves(x, 1)) half.dispose();
  await runtime.finish();
  expect(before).toBeGreaterThan(0);
  expect(runtime.statistics().usedBytes).toBe(before);
});

test("another package's operations are listed, and their types are inferred", async () => {
  const reversed = defineOperation({ ...launching, infer: (x) => x });
  expect(listOperations({ reversed, halves, other: 1 }).map(({ name }) => name)).toEqual([
    "halves",
    "reversed",
  ]);
  expect(inferTypes(halves, [f32(6), 1])).toEqual([f32(3), f32(3)]);
  expect(inferTypes(reversed, [f32(4)])).toEqual([f32(4)]);
  expect(() => inferTypes(defineOperation(launching), [f32(4)])).toThrow("give the operation an `infer`");
  expect(await values([reversed(runtime.tensor(Float32Array.of(1, 2, 3, 4)))])).toEqual([[4, 3, 2, 1]]);
});
