// Every operation, in every type and width, compiled and interpreted.

import { buildKernel } from "@samebit/kernel/internal";
import { isRequired, operations } from "@samebit/kernel/ir";
import { describe, expect, test } from "vitest";
import { compilerCapabilities } from "../src/compiler/index.js";
import { compileAndRun, engines, interpret, randomWords } from "./engines.js";

const ARRAYS = { f64: Float64Array, f32: Float32Array, i32: Int32Array, u32: Uint32Array, bool: Uint8Array };
const FLOATS = [
  0,
  -0,
  1,
  -1,
  0.5,
  -2.5,
  3.5,
  1e-40,
  -5e-324,
  3e38,
  2 ** 31,
  -(2 ** 31),
  1e308,
  Infinity,
  -Infinity,
  NaN,
];
const WORDS = [
  0,
  1,
  2,
  31,
  7,
  -1,
  -7,
  2 ** 31,
  2 ** 31 - 1,
  0xffff,
  0x10000,
  0x7f800000,
  2 ** 24 + 1,
  16,
  5,
  -2,
];
const COUNT = 512;

/** Every pair of awkward values, then random ones. */
function column(type, place, next) {
  const awkward = type.startsWith("f") ? FLOATS : WORDS;
  const values = Array.from({ length: COUNT }, (_, at) => {
    if (type === "bool") return next() & 1;
    if (at < 256) return awkward[[at % 16, at >> 4, next() % 16][place]];
    return type.startsWith("f") ? ((next() | 0) / (next() + 1)) * 2 ** ((next() % 40) - 10) : next();
  });
  return ARRAYS[type].from(values);
}

function operationKernel(operation, types, result, lanes) {
  return buildKernel({ name: operation, workgroupSize: 1 }, (k) => {
    const index = k.workgroupId.x.mul(lanes);
    const [a, ...rest] = types.map((type, at) => k.input(`in${at}`, type).load(index, { lanes }));
    k.output("out", result).store(
      index,
      operation === "select" ? a.select(...rest) : a.apply(operation, rest, result),
    );
  });
}

function* signatures(operation) {
  const rule = operations[operation];
  for (const operand of rule.operands) {
    for (const result of [rule.result ?? operand].flat()) {
      const noFloat = operation === "convert" && !`${operand}${result}`.includes("f");
      if (!Array.isArray(rule.result) || (result !== operand && !noFloat)) yield { operand, result };
    }
  }
}

/** The places where two arrays differ. NaNs are all equal, and the zeros are not. */
const differences = (a, b) => [...a.keys()].filter((at) => !Object.is(a[at], b[at]));

const offered = Object.keys(operations).filter(
  (name) => isRequired(name) || compilerCapabilities.exactOperations.includes(name),
);

test.each(offered)("%s compiles to what the interpreter gives", async (operation) => {
  const { arity, domain } = operations[operation];
  const next = randomWords(1);
  for (const signature of signatures(operation)) {
    const { operand, result } = signature;
    const types = Array.from({ length: arity }, (_, at) =>
      operation === "select" && !at ? "bool" : operand,
    );
    const inputs = types.map((type, place) => column(type, place, next));
    const inDomain = domain?.(signature) ?? (() => true);
    for (let at = 0; at < COUNT; at++) {
      if (!inDomain(inputs[0][at], inputs[1]?.[at])) inputs.at(-1)[at] = 1 + (next() % 31);
    }
    const launch = (lanes) => ({
      arrays: [...inputs, new ARRAYS[result](COUNT)],
      grid: [COUNT / lanes, 1, 1],
    });
    const expected = (await interpret(operationKernel(operation, types, result, 4), launch(4))).at(-1);
    for (const lanes of [1, 2, 4, 8, 16]) {
      const found = compileAndRun(operationKernel(operation, types, result, lanes), launch(lanes)).at(-1);
      expect(differences(found, expected), `${operand}x${lanes} to ${result}`).toEqual([]);
    }
  }
});

describe.each([
  { type: "f32", digits: 24, least: -149, most: 127 },
  { type: "f64", digits: 53, least: -1074, most: 1023 },
])("fma of $type", ({ type, digits, least, most }) => {
  const next = randomWords(2);
  const round = type === "f32" ? Math.fround : Number;
  const between = (low, high) => low + (next() % (high - low + 1));
  /** Significands with few bits set, or few clear, make ties and near ties. */
  function number(exponent) {
    const bit = () => 2 ** -between(1, digits - 1);
    const significand = [
      1 + bit(),
      2 - bit(),
      1 + bit() / 2 + bit() / 2,
      1 + (next() + next() / 2 ** 32) / 2 ** 32,
      1,
    ];
    return round(
      (next() & 1 ? -1 : 1) * significand[next() % 5] * 2 ** Math.min(Math.max(exponent, least), most),
    );
  }
  const triples = Array.from({ length: 60_000 }, () => {
    const product =
      [0, least + digits, least, most, between(2 * least, 2 * most)][next() % 5] + between(-4, 4);
    const left = between(Math.max(least, product - most), Math.max(least, Math.min(most, product - least)));
    const [a, b] = [number(left), number(product - left)];
    const near = number(product + between(-2 * digits - 8, digits + 8));
    return [a, b, [near, near, near, round(-a * b), number(between(least, most))][next() % 5]];
  });
  const meaning = operations.fma.meaning({ operand: type, result: type });
  const expected = triples.map((triple) => meaning(...triple));
  const arrays = [0, 1, 2, 0].map((place) => ARRAYS[type].from(triples, (triple) => triple[place]));
  const run = (lanes, fusedMultiplyAdd) => {
    const kernel = operationKernel("fma", [type, type, type], type, lanes);
    return compileAndRun(kernel, { arrays, grid: [triples.length / lanes, 1, 1] }, { fusedMultiplyAdd }).at(
      -1,
    );
  };
  const twiceRounded = triples.map(([a, b, c]) => round(round(a * b) + c));

  test("the cases tell one rounding from two", () => {
    expect(differences(twiceRounded, expected).length).toBeGreaterThan(5000);
  });

  test.each([1, 4])("is emulated exactly in %i lanes", (lanes) => {
    expect(differences(run(lanes, false), expected).map((at) => triples[at])).toEqual([]);
  });

  test.for([1, 4])("is exact by the engine's instruction in %i lanes", (lanes, { skip }) => {
    const found = run(lanes, true);
    skip(differences(found, twiceRounded).length === 0, "This processor does not fuse");
    expect(differences(found, expected)).toEqual([]);
  });
});

describe.each(Object.entries(engines))("on the %s", (_, run) => {
  test("operations give values worked out by hand", async () => {
    const kernel = buildKernel({ name: "by hand", workgroupSize: 1 }, (k) => {
      const [x, n] = [k.scalar("x", "f32"), k.scalar("n", "i32")];
      const [floats, words] = [k.output("floats", "f32"), k.output("words", "i32")];
      const half = x.sub(x).add(2.5);
      const zero = x.sub(x);
      const results = [x.fma(x, -1), x.mul(x).sub(1), half.round(), half.neg().floor(), zero.min(zero.neg())];
      for (const [at, value] of results.entries()) floats.store(at, value);
      const high = n.bitcast("u32").apply("mulHigh", [16]).bitcast("i32");
      for (const [at, value] of [n.div(2), n.rem(2), n.shr(1), high].entries()) words.store(at, value);
    });
    // x is 1 + 2^-12, and n is −7.
    const launch = { arrays: [new Float32Array(5), new Int32Array(4)], scalars: [0x3f800800, -7] };
    const [floats, words] = await run(kernel, launch);
    expect([...floats]).toEqual([2 ** -11 + 2 ** -24, 2 ** -11, 2, -3, -0]);
    expect([...words]).toEqual([-3, -1, -4, 15]);
  });

  test.each([2, 4, 8])("%i lanes are built, compared, chosen and taken apart", async (lanes) => {
    const kernel = buildKernel({ name: "lanes", workgroupSize: 1 }, (k) => {
      const [input, output] = [k.input("input", "f64"), k.output("output", "f64")];
      const x = input.load(0, { lanes });
      const reverse = (v) => k.vector(Array.from({ length: lanes }, (_, at) => v.lane(lanes - 1 - at)));
      output.store(0, x.lt(reverse(x)).select(x, -1));
      output.store(lanes, reverse(x.lt(2)).select(x.cast("u32").shl(3), 7).cast("f64"));
    });
    const input = Float64Array.from({ length: lanes }, (_, at) => at + 1);
    const [, output] = await run(kernel, { arrays: [input, new Float64Array(2 * lanes)] });
    const expected = [
      ...input.map((x) => (x <= lanes / 2 ? x : -1)),
      ...input.map((x) => (x === lanes ? 8 * x : 7)),
    ];
    expect([...output]).toEqual(expected);
  });

  test.each(["f16", "bf16", "i8", "u8", "bool"])(
    "%s is zero-extended, and stored without its neighbours",
    async (type) => {
      const Elements = type.includes("16") ? Uint16Array : Uint8Array;
      const input = Elements.from({ length: 20 }, (_, at) => 0xfff0 - 257 * at);
      for (const lanes of [1, 2, 4, 8, 16]) {
        const kernel = buildKernel({ name: "narrow", workgroupSize: 1 }, (k) => {
          const { emitter } = k;
          const [from, wide, to] = [k.input("from", type), k.output("wide", "u32"), k.output("to", type)];
          emitter.store(wide.array, k.u32(0).value, emitter.load(from.array, k.u32(3).value, lanes));
          emitter.store(to.array, k.u32(1).value, wide.load(0, { lanes }).or(0xabcd0000).value);
        });
        const arrays = [input, new Uint32Array(lanes), new Elements(lanes + 2).fill(9)];
        const [, wide, to] = await run(kernel, { arrays });
        const expected = [...input.subarray(3, 3 + lanes)];
        expect([[...wide], [...to]]).toEqual([expected, [9, ...expected, 9]]);
      }
    },
  );
});
