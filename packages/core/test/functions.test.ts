// Powers, angles and bitwise operations beside NumPy. @samebit/lowering measures the functions' errors closely.

import { readFileSync } from "node:fs";
import { hasOracle, oracle } from "@samebit/oracle";
import { describe, expect, test } from "vitest";
import * as s from "../src/index.js";
import type { DType, Tensor } from "../src/index.js";
import { checking, compiled } from "./backends.js";
import { edgeValues, FLOATS, generator, isFloat, stored, ulp, upload, valuesOf } from "./element-values.js";

const runtime = await compiled.open();
const page = readFileSync(new URL("../../../docs/numerics.md", import.meta.url), "utf8");
const INTEGERS = ["i32", "u32", "i8", "u8"] as const;

/** The worst error that the manual states. A 16-bit float's own rounding dwarfs it. */
function statedError(name: string, dtype: DType): number {
  const cells = page.split("\n").find((line) => line.startsWith(`| \`${name}\` `));
  return dtype === "f16" || dtype === "bf16" ? 0.501 : Number(cells?.split("|")[dtype === "f32" ? 2 : 3]);
}

/** Every pair of the edges and of `more`, as a column and a row. */
function grid(dtype: DType, more: readonly number[]): [Tensor, Tensor] {
  const values = [...edgeValues(dtype), ...more.map((value) => stored(dtype, value))];
  return [upload(runtime, dtype, values, [values.length, 1]), upload(runtime, dtype, values)];
}

describe.runIf(hasOracle)("beside NumPy", () => {
  // In long double, and given back as the nearest f64 and what that leaves.
  const MEANINGS = {
    pow: "np.power(a, b)",
    atan2: "np.arctan2(a, b)",
    expm1: "np.expm1(a)",
    log1p: "np.log1p(a)",
    tan: "np.tan(a)",
    softplus: "np.logaddexp(0, a)",
    rsqrt: "1 / np.sqrt(a)",
    reciprocal: "1 / a",
  };

  test.for(FLOATS)(
    "%s functions have C's special cases, and are within their stated errors",
    async (dtype) => {
      const random = generator(5);
      const ordinary = (count: number) => Array.from({ length: count }, () => Math.sinh(14 * random() - 7));
      const pair = grid(dtype, [
        2,
        -2,
        3,
        -3,
        2 ** 23 + 1,
        2 ** 24,
        2 ** 53 - 1,
        -(2 ** 52) - 1,
        ...ordinary(20),
      ]);
      const alone = grid(dtype, ordinary(4000)).slice(0, 1);
      for (const [name, meaning] of Object.entries(MEANINGS)) {
        const operands = meaning.includes("b)") ? pair : alone;
        const result = s[name](...operands);
        const [nearest, rest] = await oracle(
          [
            "np.seterr(all='ignore')",
            "a, b = np.longdouble(a), np.longdouble(b)",
            `exact = ${meaning}`,
            "wide(exact), wide(exact - wide(exact))",
          ].join("\n"),
          { a: operands[0], b: operands[1] ?? 0 },
        );
        expect([result.dtype, result.shape]).toEqual([dtype, nearest.shape]);
        const errors = (await valuesOf(result)).map((got, at) => {
          const exact = nearest.values[at];
          const isSpecial = exact === 0 || !Number.isFinite(stored(dtype, exact));
          if (isSpecial) return Object.is(got, stored(dtype, exact)) ? 0 : Infinity;
          return Math.abs(got - exact - rest.values[at]) / ulp(dtype, exact);
        });
        expect.soft(Math.max(...errors), name).toBeLessThanOrEqual(statedError(name, dtype));
      }
    },
  );

  test.for([...INTEGERS, "bool"] as const)("%s bitwise operations and powers are equal", async (dtype) => {
    const [a, b] = grid(dtype, [5, 6, 8, 9, 31, 32, 33, 255, 256, 2 ** 14, 2 ** 14 + 3, 3 * 2 ** 20]);
    const results = [s.bitwiseAnd(a, b), s.bitwiseOr(a, b), s.bitwiseXor(a, b), s.bitwiseNot(a)];
    let code = "a & b, a | b, a ^ b, ~a";
    if (dtype !== "bool") {
      results.push(s.leftShift(a, b), s.rightShift(a, b), s.pow(a, b));
      // NumPy refuses a negative exponent. PyTorch has the same rule as here.
      code += ", a << b, a >> b, ";
      code += dtype.startsWith("u")
        ? "a ** b"
        : "np.where(b < 0, torch.tensor(a) ** torch.tensor(b), a ** b.clip(0))";
    }
    const expected = await oracle(code, { a, b });
    expect(await Promise.all(results.map(valuesOf))).toEqual(expected.map(({ values }) => values));
  });

  test("linspace has NumPy's bits", async () => {
    const ranges = [
      [0, 1, 11],
      [-1, 1, 1001],
      [5.5, -0.3, 7],
      [2, 3, 1],
      [2, 3, 0],
      [4, 4, 3],
      [0, 1e-323, 9],
    ];
    for (const [dtype, name] of Object.entries({
      f64: "float64",
      f32: "float32",
      f16: "float16",
      i8: "int8",
    })) {
      for (const [start, stop, count] of ranges) {
        for (const endpoint of [true, false]) {
          const { values } = await oracle(`np.linspace(start, stop, count, endpoint, dtype=np.${name})`, {
            start,
            stop,
            count,
            endpoint,
          });
          expect(await valuesOf(s.linspace(runtime, start, stop, count, { dtype, endpoint }))).toEqual(
            values,
          );
        }
      }
    }
  });
});

test.for([...FLOATS, "i32", "u8"] as const)("a number exponent of %s has a tensor's bits", async (dtype) => {
  const random = generator(9);
  const [x] = grid(
    dtype,
    Array.from({ length: 2000 }, () => 200 * random()),
  );
  for (const exponent of isFloat(dtype) ? [2, 3, 0.5, -1, 0.1, 0] : [2, 3, 0]) {
    const expected = await valuesOf(s.pow(x, s.full(runtime, [], exponent, { dtype })));
    expect(await valuesOf(s.pow(x, exponent))).toEqual(expected);
  }
  expect(await valuesOf(s.pow(x, 2))).toEqual(await valuesOf(s.square(x)));
  expect(await valuesOf(s.pow(2, upload(runtime, dtype, [0, 7])))).toEqual([1, 128]);
});

test.for(FLOATS)("isFinite knows %s's NaN and infinities", async (dtype) => {
  const values = edgeValues(dtype);
  const expected = values.map((value) => Number(Number.isFinite(value)));
  expect(await valuesOf(s.isFinite(upload(runtime, dtype, values)))).toEqual(expected);
});

test("a chain over a reversed view is one launch, with the bits of its steps", async () => {
  const values = edgeValues("f32");
  const steps = [s.tan, s.softplus, (x) => s.pow(x, 1.7), s.log1p, (x) => s.atan2(x, -2), s.expm1, s.rsqrt];
  let stepwise = upload(runtime, "f32", values.toReversed());
  for (const step of steps) stepwise = upload(runtime, "f32", await valuesOf(step(stepwise)));

  const checked = await checking.open();
  const chain = s.compile((x) => steps.reduce((value, step) => step(value), s.flip(x)));
  expect(await valuesOf(chain(upload(checked, "f32", values)))).toEqual(await valuesOf(stepwise));
  expect(checked.statistics().launchesIssued).toBe(1);
});

test("ones and linspace make their types, with or without a device", async () => {
  expect(await valuesOf(s.ones(runtime, [2], { dtype: "bool" }))).toEqual([1, 1]);
  expect(await valuesOf(s.ones(runtime, [], { dtype: "bf16" }))).toEqual([1]);
  const ramp = s.compile((x) => s.add(x, s.linspace(runtime, 0, 1, 3)));
  for (const base of [0, 1])
    expect(await valuesOf(ramp(s.full(runtime, [], base)))).toEqual([base, base + 0.5, base + 1]);
  expect(s.inferTypes("linspace", [0, 1, 2 ** 27, { dtype: "f64" }])).toEqual([
    { dtype: "f64", shape: [2 ** 27] },
  ]);
});

test("mistakes are refused at the call", () => {
  const [x, whole] = [s.ones(runtime, [2]), s.ones(runtime, [2], { dtype: "i32" })];
  expect(() => s.pow(whole, 0.5)).toThrow("pow: 0.5 is not a value of i32");
  expect(() => s.pow(x, whole)).toThrow("pow: the types f32 and i32 differ");
  expect(() => s.bitwiseAnd(x, 1)).toThrow("not f32");
  expect(() => s.linspace(runtime, 0, Infinity, 3)).toThrow("must be finite");
  expect(() => s.linspace(runtime, 0, 1, 2 ** 30)).toThrow("at most 2^27");
  expect(() => s.linspace(runtime, 0, 256, 3, { dtype: "u8" })).toThrow("linspace: 256 is not a value of u8");
  expect(() => s.linspace(runtime, 0, 1, 3, { dtype: "bool" })).toThrow("not bool");
});
