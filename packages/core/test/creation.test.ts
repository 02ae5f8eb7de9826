import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { arange, digest, eye, full, randomNormal, randomUniform } from "../src/index.js";
import { transpose, zeros } from "../src/index.js";
import { backends, compiled, processors } from "./backends.js";
import { DTYPES, stored, typesOf, upload, valuesOf } from "./element-values.js";
import { philox } from "./philox.js";

const fraction = (bits: number, first = 0, second = 0) =>
  Number(((BigInt(first) << 32n) | BigInt(second)) >> BigInt(64 - bits)) / 2 ** bits;

const SEED = 0x299f31d0_a4093822n;
const KEY = [0xa4093822, 0x299f31d0];
const BITS = { f64: 53, f32: 24, f16: 11, bf16: 8 };

test("the host's Philox gives Random123's known answers", () => {
  const ones = 0xffffffff;
  expect(philox([0, 0, 0, 0], [0, 0])).toEqual([0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]);
  expect(philox([ones, ones, ones, ones], [ones, ones])).toEqual([
    0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd,
  ]);
  expect(philox([0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344], KEY)).toEqual([
    0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1,
  ]);
});

describe.each(backends)("on $name", (backend) => {
  test("uniform numbers are the leading bits of Philox", async () => {
    const runtime = await backend.open();
    for (const dtype of ["f64", "f32", "f16", "bf16"] as const) {
      if (!typesOf(runtime).includes(dtype)) continue;
      const expected = Array.from({ length: 111 }, (_, at) =>
        fraction(BITS[dtype], ...philox([at, 0, 0, 0], KEY)),
      );
      expect(await valuesOf(randomUniform(runtime, [3, 37], { seed: SEED, dtype }))).toEqual(expected);
    }
  });

  test("normal numbers follow Box and Muller, with the processor's bits", async () => {
    const [runtime, reference] = [await backend.open(), await compiled.open()];
    for (const dtype of ["f64", "f32"] as const) {
      if (!typesOf(runtime).includes(dtype)) continue;
      const got = await valuesOf(randomNormal(runtime, [500], { seed: SEED, dtype }));
      expect(got).toEqual(await valuesOf(randomNormal(reference, [500], { seed: SEED, dtype })));
      for (const [at, value] of got.entries()) {
        const [a, b, c, d] = philox([at, 1, 0, 0], KEY);
        const [u, v] = [fraction(BITS[dtype], a, b), fraction(BITS[dtype], c, d)];
        const expected = Math.sqrt(-2 * Math.log(1 - u)) * Math.cos(2 * Math.PI * v);
        expect(Math.abs(value - expected)).toBeLessThan(2 ** (6 - BITS[dtype]));
      }
    }
  });

  test("full, arange and eye give their definitions", async () => {
    const runtime = await backend.open();
    const tiny = 2 ** -149;
    expect(await valuesOf(full(runtime, [], tiny))).toEqual([tiny]);
    const steps = arange(runtime, { start: tiny, end: 6 * tiny, step: 2 * tiny }, { dtype: "f32" });
    expect(await valuesOf(steps)).toEqual([tiny, 3 * tiny, 5 * tiny]);
    expect(await valuesOf(eye(runtime, 3, { columns: 2, diagonal: -1 }))).toEqual([0, 0, 1, 0, 0, 1]);
  });
});

describe.each(processors)("on $name", (backend) => {
  test.for(DTYPES)("zeros, full and eye make %s", async (dtype) => {
    const runtime = await backend.open();
    expect(await valuesOf(zeros(runtime, [3], { dtype }))).toEqual([0, 0, 0]);
    expect(await valuesOf(full(runtime, [2], dtype === "bool" ? true : 1, { dtype }))).toEqual([1, 1]);
    expect(await valuesOf(eye(runtime, 2, { dtype }))).toEqual([1, 0, 0, 1]);
    expect(await valuesOf(eye(runtime, 2, { dtype, diagonal: 2 ** 32 }))).toEqual([0, 0, 0, 0]);
    expect(await valuesOf(eye(runtime, 0, { dtype }))).toEqual([]);
  });

  test("arange has NumPy's lengths", async () => {
    const runtime = await backend.open();
    expect(await valuesOf(arange(runtime, 3))).toEqual([0, 1, 2]);
    expect(await valuesOf(arange(runtime, -3))).toEqual([]);
    const down = arange(runtime, { start: 2 ** 32 - 1, end: 0, step: -(2 ** 31) }, { dtype: "u32" });
    expect(await valuesOf(down)).toEqual([2 ** 32 - 1, 2 ** 31 - 1]);
    const wide = arange(runtime, { start: -128, end: 128, step: 255 }, { dtype: "i8" });
    expect(await valuesOf(wide)).toEqual([-128, 127]);
    for (const dtype of ["f64", "f16"] as const) {
      const tenths = arange(runtime, { start: 1, end: 1.3, step: 0.1 }, { dtype });
      expect(await valuesOf(tenths)).toEqual([0, 1, 2, 3].map((at) => stored(dtype, at * 0.1 + 1)));
    }
  });
});

test("normal numbers have the moments of their distribution", async () => {
  const values = await valuesOf(randomNormal(await compiled.open(), [2 ** 18], { seed: 1, dtype: "f16" }));
  const moment = (power: number) => values.reduce((sum, x) => sum + x ** power, 0) / values.length;
  expect(Math.abs(moment(1))).toBeLessThan(0.01);
  expect(Math.abs(moment(2) - 1)).toBeLessThan(0.015);
  expect(Math.abs(moment(4) - 3)).toBeLessThan(0.1);
});

test("a digest is SHA-256 over the documented message", async () => {
  const runtime = await compiled.open();
  const of = (header: string, hex: string) =>
    `sb1:${createHash("sha256").update(`sb1 ${header}\n`).update(hex, "hex").digest("hex")}`;
  const turned = transpose(upload(runtime, "i8", [1, 2, 3, -4, 5, 6], [2, 3]));
  expect(await digest(turned)).toBe(of("i8 [3,2]", "01fc02050306"));
  expect(await digest(upload(runtime, "f32", [-0], []))).toBe(of("f32 []", "00000080"));
  expect(await digest(zeros(runtime, [0, 2], { dtype: "bool" }))).toBe(of("bool [0,2]", ""));
  const oddNan = runtime.tensor(Uint16Array.of(0xfd01, 0x3c00), [2], { dtype: "f16" });
  expect(await digest(oddNan)).toBe(of("f16 [2]", "007e003c"));
});

test("mistakes are refused at the call", async () => {
  const runtime = await compiled.open();
  const refusals: [() => unknown, string][] = [
    [() => zeros([2] as never, [2]), "the first argument must be the runtime"],
    [() => zeros(runtime, 2 as never), "`shape` is 2, and must be an array"],
    [() => zeros(runtime, [2], "i32" as never), "an object of named options"],
    [() => full(runtime, [2], -1, { dtype: "u32" }), "-1 is not a value of u32"],
    [() => arange(runtime, { end: 1, step: 0.5 }), "give a float `dtype`"],
    [() => arange(runtime, 129, { dtype: "i8" }), "128 is not a value of i8"],
    [() => arange(runtime, { end: 1, step: 0 }), "`step` not 0"],
    [() => arange(runtime, NaN), "finite"],
    [() => arange(runtime, 1e12, { dtype: "f32" }), "past the limit"],
    [() => eye(runtime, 2, { diagonal: 0.5 }), "whole number"],
    [() => randomUniform(runtime, [2], undefined as never), "and must be a whole number from 0"],
    [() => randomUniform(runtime, [2], { seed: -1 }), "and must be a whole number from 0"],
    [() => randomNormal(runtime, [2], { seed: 2n ** 64n }), "and must be a whole number from 0"],
    [() => randomNormal(runtime, [2], { seed: 1, dtype: "i32" as never }), "not i32"],
  ];
  for (const [mistake, message] of refusals) expect(mistake).toThrow(message);
});
