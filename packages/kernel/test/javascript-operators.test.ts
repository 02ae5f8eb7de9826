// JavaScript's own operators and conditions, misused on kernel values.

import { readFileSync } from "node:fs";
import { format } from "node:util";
import { describe, expect, test } from "vitest";
import { defineKernel, KernelError } from "../src/index.js";
import { buildKernel } from "../src/internal.js";

const parameters = { x: { input: "f32" }, flags: { output: "bool" }, y: { output: "f32" }, n: "u32" };
const define = (body) => defineKernel({ name: "mine", workgroupSize: 64, parameters }, body);

/** The message, and the text of the line that it names. */
function failureOf(body) {
  try {
    define(body);
  } catch (error) {
    expect(error).toBeInstanceOf(KernelError);
    const line = Number(/javascript-operators\.test\.ts:(\d+):\d+$/.exec(error.site)[1]);
    return { message: error.message, line: readFileSync(import.meta.filename, "utf8").split("\n")[line - 1] };
  }
}

describe("coercion is refused", () => {
  test.each([
    ["x.load(0) < 0", "use add, mul, lt", (k, { x }) => x.load(0) < 0],
    ["n == 0", "use add, mul, lt", (k, { n }) => n == 0],
    ["`${n}`", "use add, mul, lt", (k, { n }) => `${n}`],
    ["Math.sqrt(n)", "use add, mul, lt", (k, { n }) => Math.sqrt(n)],
    ["lane(n)", "cannot stand for a plain number", (k, { x, n }) => x.load(0, { lanes: 4 }).lane(n)],
    ["k.variable(n) < 3", "read a variable with .get()", (k, { n }) => k.variable(n) < 3],
    ["x * 2", "read an array with .load(index)", (k, { x }) => x * 2],
    ["k.globalId < 5", "take .x, .y or .z", (k) => k.globalId < 5],
  ])("%s", (code, remedy, body) => {
    expect(failureOf(body)).toEqual({
      message: expect.stringContaining(remedy),
      line: expect.stringContaining(code),
    });
  });

  test("but console.log works", () => {
    define((k, { x, n }) => {
      expect(format(n, { four: x.load(0, { lanes: 4 }) })).toBe("Expr<u32> { four: Expr<f32x4> }");
      expect(() => format(x, k.variable(n), k.globalId, k)).not.toThrow();
    });
  });
});

describe("an unused bool is refused", () => {
  test.each([
    [
      "if (x.load(0).lt(0))",
      (k, { x, y }) => {
        if (x.load(0).lt(0)) y.store(0, 1);
      },
    ],
    ["n.lt(1) ? 1 : 2", (k, { y, n }) => y.store(0, n.lt(1) ? 1 : 2)],
    ["n.gt(1) && n.lt(9)", (k, { y, n }) => k.if(n.gt(1) && n.lt(9), () => y.store(0, 1))],
    ["!n.eq(0)", (k, { y, n }) => k.if(!n.eq(0), () => y.store(0, 1))],
    [
      "n.gt(9)",
      (k, { y, n }) => {
        const low = n.lt(1);
        const high = n.gt(9);
        k.if(low || high, () => y.store(0, 1));
      },
    ],
    ["n.gt(1).and(n.lt(9)) ?", (k, { y, n }) => y.store(0, n.gt(1).and(n.lt(9)) ? 1 : 2)],
    ["isNaN() ?", (k, { x, y }) => y.store(0, x.load(0).isNaN() ? 1 : 2)],
    ["flags.load(0) ?", (k, { flags, y }) => y.store(0, flags.load(0) ? 1 : 2)],
    ["get() ?", (k, { y, n }) => y.store(0, k.variable(n.lt(1)).get() ? 1 : 2)],
    ["k.u32(2).lt(1) ?", (k, { y }) => y.store(0, k.u32(2).lt(1) ? 1 : 2)],
    [
      "if (n.lt(1))",
      (k, { y, n }) => {
        k.if(n.lt(1), () => y.store(0, 1));
        if (n.lt(1)) y.store(1, 1);
      },
    ],
  ])("%s", (code, body) => {
    expect(failureOf(body)).toEqual({
      message: expect.stringMatching(/never used.*use k\.if, select, and, or/),
      line: expect.stringContaining(code),
    });
  });

  test("a while loop is stopped", () => {
    const body = (k, { n }) => {
      let [i, turns] = [k.u32(0), 0];
      while (i.lt(n) && turns++ < 50_000) i = i.add(1);
    };
    expect(failureOf(body)).toEqual({
      message: expect.stringContaining("use k.for"),
      line: expect.stringContaining("while (i.lt(n)"),
    });
  });
});

test.each([
  ["select between equal sides", (k, { y, n }) => y.store(0, n.lt(1).select(k.f32(1), 1))],
  ["and with false", (k, { y, n }) => k.if(n.lt(1).and(false), () => y.store(0, 1))],
  ["a comparison that folds", (k, { y }) => k.if(k.localId.y.eq(0), () => y.store(0, 1))],
  ["an empty branch", (k, { n }) => k.if(n.lt(1), () => undefined)],
  ["a variable that is never read", (k, { n }) => k.variable(n.lt(1)).set(n.lt(2))],
  ["a stored bool", (k, { flags, n }) => flags.store(0, n.lt(1).eq(flags.load(1)))],
  ["a bool that is cast", (k, { y, n }) => y.store(0, n.lt(1).cast("bool").cast("f32"))],
  ["one lane of a comparison", (k, { x, flags }) => flags.store(0, x.load(0, { lanes: 4 }).lt(0).lane(1))],
  [
    "a vector of bools",
    (k, { flags, n }) => flags.store(0, k.vector([n.lt(1), n.lt(2)]).or(n.eq(5).splat(2))),
  ],
  [
    "the builder's own guards",
    (k, { x, n }) => n.rem(n).div(3).cast("i32").div(x.load(0).cast("i32")).rem(1),
  ],
  ["a host's condition", (k, { y }) => k.if(true, () => y.store(0, 1))],
  [
    "thousands of comparisons made before their use",
    (k, { flags, n }) => {
      const all = Array.from({ length: 5000 }, (_, at) => n.ne(at));
      flags.store(
        0,
        all.reduce((every, one) => every.and(one)),
      );
    },
  ],
])("%s is allowed", (_, body) => {
  expect(failureOf(body)).toBeUndefined();
});

test("a generator may leave a comparison unused", () => {
  expect(buildKernel({ name: "generated", workgroupSize: 1 }, (k) => k.globalId.x.lt(1)).body).toEqual([]);
});
