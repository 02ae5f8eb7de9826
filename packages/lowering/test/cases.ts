// Operands that stress each operation, and a way to run many operations on them in one kernel.

import { runKernel } from "@samebit/harness";
import { buildKernel } from "@samebit/kernel/internal";
import { operations } from "@samebit/kernel/ir";
import { expect } from "vitest";
import { floatArrays, randomFrom } from "../scripts/samples.js";
import { lower } from "../src/index.js";

export const FORMATS = {
  f32: { ulp: 2 ** -23, bias: 127, round: Math.fround },
  f64: { ulp: 2 ** -52, bias: 1023, round: Number },
};

/** Drivers are slow to compile, so here they run only these. Golden digests hold the other functions on them. */
export const FIRST_FUNCTIONS = ["exp", "log", "tanh", "erf", "erfc", "sin", "cos"];

export function edges(type) {
  const { ulp, bias, round } = FORMATS[type];
  const least = 2 ** (1 - bias);
  const tiny = [0, least * ulp, 3 * least * ulp, least / 2, least * (1 - ulp), least, least * (1 + ulp)];
  const middle = [0.5, 1 - ulp / 2, 1, 1 + ulp, 2 - ulp, 3.5, 1 / ulp - 0.5, 2 ** -150, 3 * 2 ** -150];
  const sizes = [...tiny, ...middle, 2 ** bias, (2 - ulp) * 2 ** bias, Infinity];
  return [...sizes.flatMap((size) => [size, -size]), NaN].map(round);
}

/** Columns a, b and c: every pair of edges, then random rows that cancel, tie, underflow and overflow. */
export function operandColumns(type, count) {
  const { ulp, bias, round } = FORMATS[type];
  const random = randomFrom(7);
  const between = (low, high) => low + Math.floor(random() * (high - low + 1));
  const pick = (list) => list[between(0, list.length - 1)];
  const number = (exponent) => {
    const unit = pick([ulp, ulp, 2 ** -between(1, 14)]);
    const significand = pick([1, 1, 1, 0]) ? 1 + Math.floor(random() / unit) * unit : 2 - between(1, 3) * ulp;
    return round(pick([1, -1]) * significand * 2 ** exponent);
  };
  const anywhere = () => between(1 - bias + Math.log2(ulp), bias);
  const special = edges(type);
  const rows = special.flatMap((a) => special.map((b) => [a, b, pick(special)]));
  while (rows.length < count) {
    const exponent = pick([anywhere(), between(-30, 30), between(-20, 30) - bias, between(-155, -120)]);
    const nearLeast = pick([1, -1]) * (between(-60, 4) - bias - exponent);
    const a = number(exponent);
    const b = number(pick([anywhere(), between(-3, 3), exponent + between(-3, 3), nearLeast]));
    const near = round(a * b * (1 + between(-2, 2) * ulp));
    rows.push([
      a,
      b,
      pick([number(anywhere()), -near, round(near * number(between(-110, 60))), pick(special)]),
    ]);
  }
  return [0, 1, 2].map((column) => floatArrays[type].from(rows, (row) => row[column]));
}

/**
 * Computes each formula on each row, and gives the results by name. The columns' length is a multiple of 64.
 * A result is stored in the columns' type.
 */
export async function evaluate(target, type, formulas, columns, options = {}) {
  const { lanes = 1, math = "strict", subnormals = "exact", keepSubnormals } = options;
  const { length } = columns[0];
  const names = Object.keys(formulas);
  const kernel = buildKernel({ name: "formulas", workgroupSize: 4 }, (k) => {
    k.emitter.keepSubnormals = keepSubnormals;
    const at = k.globalId.x.mul(lanes);
    const operands = columns.map((_, column) => k.input(`column ${column}`, type).load(at, { lanes }));
    const results = k.output("results", type);
    for (const [place, name] of names.entries()) {
      results.store(at.add(place * length), formulas[name](...operands).cast(type));
    }
  });
  const arrays = [...columns, new floatArrays[type](names.length * length)];
  const lowered = lower(kernel, target, { math, subnormals });
  const after = await runKernel(target.device, lowered, { arrays, grid: [length / lanes / 4, 1, 1], math });
  return Object.fromEntries(
    names.map((name, at) => [name, after.at(-1).subarray(at * length, (at + 1) * length)]),
  );
}

export const applying = (names) =>
  Object.fromEntries(
    names.map((name) => [name, (a, ...rest) => a.apply(name, rest.slice(0, operations[name].arity - 1))]),
  );

/** Lists the first rows that differ. Any NaN equals any other, and −0 is not +0. */
export function expectRows(name, got, columns, expected) {
  const wrong = [];
  for (let at = 0; at < got.length && wrong.length < 3; at++) {
    const operands = columns.map((column) => column[at]);
    const wanted = expected(operands, at);
    if (!Object.is(got[at], wanted)) wrong.push({ operands, got: got[at], wanted });
  }
  expect.soft(wrong, name).toEqual([]);
}
