import { beforeAll, describe, expect, test } from "vitest";
import * as samebit from "../src/index.js";
import { add, cast, clamp, gelu, less, multiply, relu, where } from "../src/index.js";
import type { DType, Runtime, Tensor } from "../src/index.js";
import { backends, compiled, drivers, processors } from "./backends.js";
import { castValues, DTYPES, edgeValues, FLOATS, INTEGERS, isFloat, NUMBERS } from "./element-values.js";
import { RANGES, roundEven, stored, typesOf, upload, valuesOf } from "./element-values.js";

type Meaning = (a: number, b: number, dtype: DType) => number | boolean;

const times: Meaning = (a, b, dtype) => (isFloat(dtype) ? a * b : Math.imul(a, b));
const EXACT = {
  add: [NUMBERS, (a, b) => a + b],
  subtract: [NUMBERS, (a, b) => a - b],
  multiply: [NUMBERS, times],
  divide: [FLOATS, (a, b) => a / b],
  floorDivide: [INTEGERS, (a, b) => (b === 0 ? 0 : Math.floor(a / b))],
  remainder: [INTEGERS, (a, b) => (b === 0 ? 0 : a - b * Math.floor(a / b))],
  minimum: [NUMBERS, (a, b) => Math.min(a, b)],
  maximum: [NUMBERS, (a, b) => Math.max(a, b)],
  equal: [DTYPES, (a, b) => a === b],
  notEqual: [DTYPES, (a, b) => a !== b],
  less: [NUMBERS, (a, b) => a < b],
  lessEqual: [NUMBERS, (a, b) => a <= b],
  greater: [NUMBERS, (a, b) => a > b],
  greaterEqual: [NUMBERS, (a, b) => a >= b],
  logicalAnd: [["bool"], (a, b) => a & b],
  logicalOr: [["bool"], (a, b) => a | b],
  logicalXor: [["bool"], (a, b) => a ^ b],
  logicalNot: [["bool"], (a) => 1 - a],
  negative: [NUMBERS, (a) => -a],
  abs: [NUMBERS, Math.abs],
  sign: [NUMBERS, (a) => Math.sign(a) + 0],
  relu: [NUMBERS, (a) => Math.max(a, 0)],
  square: [NUMBERS, (a, _, dtype) => times(a, a, dtype)],
  floor: [FLOATS, Math.floor],
  ceil: [FLOATS, Math.ceil],
  trunc: [FLOATS, Math.trunc],
  round: [FLOATS, roundEven],
  sqrt: [FLOATS, Math.sqrt],
  isNan: [FLOATS, Number.isNaN],
  isInf: [FLOATS, (a) => Math.abs(a) === Infinity],
} satisfies Record<string, [readonly DType[], Meaning]>;

const APPROXIMATE = ["exp", "log", "tanh", "erf", "erfc", "sin", "cos", "sigmoid", "silu", "gelu"] as const;

function apply(name: keyof typeof EXACT | (typeof APPROXIMATE)[number], a: Tensor, b: Tensor): Tensor {
  const operation = samebit[name] as (...operands: Tensor[]) => Tensor;
  const isBinary = samebit.listOperations().some((one) => one.name === name && "b" in one.parameters);
  return isBinary ? operation(a, b) : operation(a);
}

/** Operations on a fresh copy fuse with it, which spares the drivers most compiles. */
function fusing<T>(x: Tensor, items: readonly T[], each: (item: T, x: Tensor) => Tensor): Tensor[] {
  let copy = x;
  return items.map((item, at) => each(item, (copy = at % 8 === 0 ? cast(x, x.dtype) : copy)));
}

function mismatches(got: readonly number[], expected: readonly number[], label: (at: number) => string) {
  expect(got).toHaveLength(expected.length);
  const wrong = expected.flatMap((value, at) =>
    Object.is(got[at], value) ? [] : `${label(at)} gave ${got[at]}, not ${value}`,
  );
  return wrong.slice(0, 3);
}

function castOnHost(value: number, from: DType, to: DType): number {
  if (isFloat(to) || to === "bool" || !isFloat(from)) return stored(to, value);
  return stored(to, Math.min(Math.max(value, RANGES[to][0]), RANGES[to][1]));
}

describe.each(backends)("on $name", (backend) => {
  let runtime: Runtime;
  beforeAll(async () => {
    runtime = await backend.open();
  });

  test.for(DTYPES)(
    "exact operations match the host on every pair of %s edge values",
    async (dtype, { skip }) => {
      skip(!typesOf(runtime).includes(dtype), "the device has no f64");
      const edges = edgeValues(dtype);
      const [left, right] = [edges.flatMap((a) => edges.map(() => a)), edges.flatMap(() => edges)];
      const [a, b] = [upload(runtime, dtype, left), upload(runtime, dtype, right)];
      // A narrow type runs the code of its wide type, so on a driver a few operations show its storage.
      const brief = drivers.includes(backend) && ["f16", "bf16", "i8", "u8"].includes(dtype);
      const names = (Object.keys(EXACT) as (keyof typeof EXACT)[])
        .filter((name) => EXACT[name][0].some((type) => type === dtype))
        .slice(0, brief ? 4 : undefined);
      const results = fusing(a, names, (name, x) => apply(name, x, b));
      const wrong = [];
      for (const [at, name] of names.entries()) {
        const meaning: Meaning = EXACT[name][1];
        const expected = left.map((x, i) => stored(dtype, Number(meaning(x, right[i] ?? 0, dtype))));
        const got = await valuesOf(results[at] ?? a);
        wrong.push(...mismatches(got, expected, (i) => `${name}(${left[i]}, ${right[i]})`));
      }
      expect(wrong).toEqual([]);
    },
  );

  test.for(DTYPES)("a cast from %s to every type rounds once", async (from, { skip }) => {
    skip(!typesOf(runtime).includes(from), "the device has no f64");
    const [values, types] = [castValues(from), typesOf(runtime)];
    const wrong = [];
    for (const result of fusing(upload(runtime, from, values), types, (to, x) => cast(x, to))) {
      const expected = values.map((value) => castOnHost(value, from, result.dtype));
      wrong.push(...mismatches(await valuesOf(result), expected, (at) => `${values[at]} to ${result.dtype}`));
    }
    expect(wrong).toEqual([]);
  });

  test("where and clamp broadcast, and keep subnormals among their numbers", async () => {
    const [edges, tiny] = [edgeValues("f32"), 2 ** -140];
    const [column, row] = [upload(runtime, "f32", edges, [edges.length, 1]), upload(runtime, "f32", edges)];
    const result = where(less(column, row), clamp(row, -tiny, column), tiny);
    const expected = edges.flatMap((a) => edges.map((b) => (a < b ? Math.min(Math.max(b, -tiny), a) : tiny)));
    expect(result.shape).toEqual([edges.length, edges.length]);
    expect(await valuesOf(result)).toEqual(expected);
  });

  if (backend === compiled) return;
  test.for(["f32", "f64"] as const)(
    "%s functions have the compiled processor's bits",
    async (dtype, { skip }) => {
      skip(!typesOf(runtime).includes(dtype), "the device has no f64");
      const sweep = Array.from({ length: 601 }, (_, at) => Math.sinh((at - 300) / 41));
      const values = [...edgeValues(dtype), ...sweep];
      const run = (on: Runtime) => {
        const results = fusing(upload(on, dtype, values), [...APPROXIMATE, "geluTanh" as const], (name, x) =>
          name === "geluTanh" ? gelu(x as Tensor<"f32">, { approximate: "tanh" }) : apply(name, x, x),
        );
        return Promise.all(results.map(valuesOf));
      };
      const [got, expected] = await Promise.all([run(runtime), run(await compiled.open())]);
      const wrong = expected.flatMap((want, at) =>
        mismatches(got[at] ?? [], want, (i) => `${APPROXIMATE[at] ?? "geluTanh"}(${values[i]})`),
      );
      expect(wrong).toEqual([]);
    },
  );
});

describe.each(processors)("numbers on $name", (backend) => {
  test("a number takes the tensor's type, on either side", async () => {
    const runtime = await backend.open();
    const halves = upload(runtime, "f16", [1, 2048]);
    // Unrounded, this number would carry 2048 past the tie at 2049.
    expect(await valuesOf(add(halves, 1.0004))).toEqual([2, 2048]);
    expect(await valuesOf(samebit.divide(1, upload(runtime, "f64", [3], [])))).toEqual([1 / 3]);
    expect(await valuesOf(samebit.subtract(2 ** 32 - 1, upload(runtime, "u32", [1])))).toEqual([2 ** 32 - 2]);
    const flags = upload(runtime, "bool", [0, 1, 1, 0, 1]);
    expect(await valuesOf(samebit.logicalXor(flags, true))).toEqual([1, 0, 0, 1, 0]);
    expect(await valuesOf(where(flags, false, flags))).toEqual([0, 0, 0, 0, 0]);
    expect(await valuesOf(where(flags, 0, -Infinity))).toEqual([-Infinity, 0, 0, -Infinity, 0]);
    expect(await valuesOf(where(flags, -5, 7, { dtype: "i8" }))).toEqual([7, -5, -5, 7, -5]);
    expect(await valuesOf(add(upload(runtime, "f32", [], [0, 1]), upload(runtime, "f32", [1, 2])))).toEqual(
      [],
    );
  });

  test("a chain is one launch that keeps each rounding, and new numbers compile nothing", async () => {
    const runtime = await backend.open();
    const values = castValues("bf16");
    const x = upload(runtime, "bf16", values);
    const before = runtime.statistics();
    for (const factor of [1.0078125, -3, 0]) {
      const result = runtime.scope(() => relu(add(multiply(x, factor), 1)));
      const expected = values.map((value) => Math.max(stored("bf16", stored("bf16", value * factor) + 1), 0));
      expect(await valuesOf(result)).toEqual(expected);
    }
    const after = runtime.statistics();
    expect([after.launchesIssued - before.launchesIssued, after.compiles - before.compiles]).toEqual([3, 1]);
  });
});

test("any operand but one may be a number", async () => {
  const x = upload(await compiled.open(), "f32", [0, 2]);
  expect([...(await samebit.clamp(1, x, 5).read())]).toEqual([1, 2]);
});

test("mistakes are refused at the call", async () => {
  const runtime = await compiled.open();
  const [x, whole] = [upload(runtime, "f32", [1, 2]), upload(runtime, "i8", [1, 2])];
  expect(() => add(x, whole)).toThrow("add: the types f32 and i8 differ");
  expect(() => samebit.exp(whole)).toThrow("exp: the type must be one of f64, f32, f16, bf16, not i8");
  expect(() => add(1, 2)).toThrow("at least one tensor");
  expect(() => add(x, [1, 2])).toThrow("`b` is [1, 2], and must be a tensor, a number or a boolean");
  expect(() => where(x, x, 0)).toThrow("the condition must be bool");
  expect(() => cast(x, "f8")).toThrow('`dtype` is "f8", and must be one of');
  expect(() => gelu(x, { approximate: true })).toThrow("`approximate`");
  expect(() => add(x, x, 1)).toThrow("an object of named options");
  expect(() => add(whole, 0.5)).toThrow("0.5 is not a value of i8");
  expect(() => add(whole, 128)).toThrow("128 is not a value of i8");
  expect(() => add(x, upload(runtime, "f32", [1, 2, 3]))).toThrow("[2] and [3] do not broadcast");
  const narrow = await compiled.open({ environment: { SAMEBIT_FP64: "0" } });
  expect(() => cast(upload(narrow, "f32", [1]), "f64")).toThrow("has no f64");
});
