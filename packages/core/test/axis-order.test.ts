// The documented order, bit for bit, through every way of cutting the work. The compiled processor plays each
// kind of device, because its compiles are cheap.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { broadcastTo, slice, transpose, type Runtime } from "../src/index.js";
import { check, checkTopK, disguised, KINDS, suits, type Problem } from "./axis-checks.js";
import { sumOf, type OperationName } from "./axis-oracle.js";
import { checking, compiled } from "./backends.js";

const ALL: OperationName[] = [
  "sum",
  "mean",
  "max",
  "min",
  "argmax",
  "argmin",
  "softmax",
  "logSoftmax",
  "layerNorm",
  "rmsNorm",
];

async function checkAll(runtime: Runtime, names: OperationName[], problems: Problem[]) {
  for (const problem of problems) {
    for (const name of names.filter((one) => suits(one, problem.dtype ?? "f32")))
      await check(runtime, name, problem);
  }
}

const rows = (count: number, lengths: number[]): Problem[] =>
  lengths.map((length) => ({ shape: [count, length], axis: 1 }));

test("the oracle adds steps, then blocks, then lanes, then segments", () => {
  // 2^24 absorbs a lone 1, so the total tells whether the two ones met each other first.
  const onesMeet = (big: number, a: number, b: number) =>
    sumOf(
      Array.from({ length: 20000 }, (_, at) => (at === big ? 2 ** 24 : Number(at === a || at === b))),
      Math.fround,
    ) >
    2 ** 24;
  expect(onesMeet(0, 1, 2)).toBe(false);
  expect(onesMeet(0, 32, 64)).toBe(false);
  expect(onesMeet(0, 256, 288)).toBe(true);
  expect(onesMeet(0, 256, 512)).toBe(false);
  expect(onesMeet(0, 1, 7937)).toBe(true);
  expect(onesMeet(0, 8192, 8193)).toBe(true);
  expect(onesMeet(0, 8192, 16384)).toBe(false);
});

describe.each(KINDS)("on %s", (_, kind) => {
  test("lengths on both sides of each boundary of the order", async () => {
    const lengths = [
      1, 2, 31, 32, 33, 47, 64, 100, 129, 255, 256, 257, 300, 1000, 4099, 8191, 8192, 8193, 16420,
    ];
    await checkAll(await disguised(compiled.plugin, kind), ["sum", "argmax", "softmax"], rows(3, lengths));
  });

  test("every operation, along inner and outer axes", async () => {
    await checkAll(await disguised(compiled.plugin, kind), ALL, [
      ...rows(37, [5, 300]),
      { shape: [2, 9, 84], axis: 1 },
      { shape: [300, 84], axis: 0 },
      { shape: [2, 8300, 3], axis: 1 },
      { shape: [2, 8300], axis: 1 },
    ]);
  });

  test("an outer axis of several segments and tiles", async () => {
    const problems = [
      { shape: [8200, 65], axis: 0 },
      { shape: [2, 65, 600], axis: 1, dtype: "f64" as const },
    ];
    await checkAll(await disguised(compiled.plugin, kind), ["sum", "argmax"], problems);
  });

  test.each(["f64", "f16", "bf16", "i32", "u32", "i8", "u8", "bool"] as const)("%s", async (dtype) => {
    const runtime = await disguised(compiled.plugin, kind);
    await checkAll(runtime, ALL, [{ shape: [3, 64], axis: 1, dtype }]);
    await checkAll(runtime, ["sum", "min", "argmin", "softmax"], [{ shape: [8200, 2], axis: 0, dtype }]);
    await checkTopK(runtime, 7, { shape: [3, 301], axis: 1, dtype });
  });

  test("views give the bits of their copies", async () => {
    const runtime = await disguised(compiled.plugin, kind);
    const problems: (Problem & { axis: number })[] = [
      { shape: [70, 44], axis: 0, view: (x) => transpose(x) },
      { shape: [70, 44], axis: 1, view: (x) => transpose(x) },
      { shape: [5, 70], axis: 1, view: (x) => slice(x, { axis: 1, start: 3, end: 67 }) },
      { shape: [5, 90], axis: 1, view: (x) => slice(x, { axis: 1, step: 2 }) },
      { shape: [3, 4, 40], axis: 2, view: (x) => transpose(x, { axes: [1, 0, 2] }) },
      { shape: [1, 40], axis: 1, view: (x) => broadcastTo(x, [6, 40]) },
      { shape: [6, 1], axis: 1, view: (x) => broadcastTo(x, [6, 40]) },
    ];
    await checkAll(runtime, ["sum", "layerNorm"], problems);
    await checkAll(
      runtime,
      ["sum", "argmax"],
      [{ shape: [70, 44], view: (x) => transpose(x) }, { shape: [9, 1000] }],
    );
    for (const problem of problems) await checkTopK(runtime, 3, problem);
  });

  test("random shapes, types and layouts", async () => {
    const runtime = await disguised(compiled.plugin, kind);
    const problems = fc.record({
      name: fc.constantFrom(...ALL),
      dtype: fc.constantFrom("f32", "f16", "f64"),
      length: fc.oneof(fc.integer({ min: 1, max: 70 }), fc.integer({ min: 1, max: 700 })),
      others: fc.array(fc.integer({ min: 1, max: 9 }), { maxLength: 2 }),
      place: fc.nat(2),
      reversed: fc.boolean(),
      k: fc.nat(),
    });
    const property = fc.asyncProperty(
      problems,
      async ({ name, dtype, length, others, place, reversed, k }) => {
        const axis = Math.min(place, others.length);
        const shape = others.toSpliced(axis, 0, length);
        const problem = reversed
          ? { shape: shape.toReversed(), view: transpose, axis, dtype }
          : { shape, axis, dtype };
        await check(runtime, name, problem);
        await checkTopK(runtime, 1 + (k % length), problem);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 20 });
  });

  test("topK, from one element to a full sort", async () => {
    const runtime = await disguised(compiled.plugin, kind);
    const fewValues: Problem["values"] = (_, random) => Math.floor(random() * 50);
    for (const k of [1, 10, 33, 999, 1000])
      await checkTopK(runtime, k, { shape: [3, 1000], axis: 1, values: fewValues });
    await checkTopK(runtime, 2, { shape: [3, 50, 5], axis: 1 });
    await checkTopK(runtime, 10, { shape: [140000], axis: 0, values: (at) => at });
    await checkTopK(runtime, 20, { shape: [200000], axis: 0, values: fewValues });
    await checkTopK(runtime, 70000, { shape: [140000], axis: 0 });
    await checkTopK(runtime, 5, { shape: [70], axis: 0, dtype: "i32", values: () => -(2 ** 31) });
  });

  test("operands past the binding limit", async () => {
    const runtime = await disguised(compiled.plugin, {
      ...kind,
      limits: { maxBindingBytes: 2 ** 18, bindingAlignmentBytes: 256 },
    });
    const problems = [
      { shape: [70001], axis: 0 },
      { shape: [240, 300], axis: 1 },
      { shape: [240, 300], axis: 0 },
      { shape: [2, 66000], axis: 0 },
      { shape: [8300, 9], axis: 0 },
    ];
    await checkAll(runtime, ["argmax", "layerNorm"], problems);
    for (const problem of problems) await checkTopK(runtime, 2, problem);
    await checkTopK(runtime, 40000, {
      shape: [70001],
      axis: 0,
      values: (_, random) => Math.floor(random() * 9),
    });
  });

  test("no race, no read of unwritten memory and no stray access", async () => {
    const runtime = await disguised(checking.plugin, kind);
    const problems = [
      ...rows(3, [5, 36, 601]),
      ...rows(1, [8195]),
      { shape: [260, 4], axis: 0 },
      { shape: [40, 17], axis: 0 },
      { shape: [70, 67], axis: 0 },
    ];
    await checkAll(runtime, ["argmin", "softmax", "layerNorm"], problems);
    for (const k of [3, 40, 301]) await checkTopK(runtime, k, { shape: [2, 301], axis: 1 });
  });
});

test.each([
  { SAMEBIT_WORKGROUP_LIMIT: "1" },
  { SAMEBIT_WORKGROUP_LIMIT: "8" },
  { SAMEBIT_WORKGROUP_LIMIT: "100" },
  { SAMEBIT_MIN_SPEC: "1" },
])("a GPU has the same bits under %o", async (environment) => {
  const runtime = await disguised(compiled.plugin, { serialLanes: undefined, environment });
  await checkAll(runtime, ["sum", "softmax"], rows(5, [200, 3000, 8192]));
  await checkTopK(runtime, 9, { shape: [2, 3000], axis: 1 });
});

test("a processor with little workgroup memory computes the exponentials again", async () => {
  const runtime = await disguised(compiled.plugin, {
    serialLanes: 8,
    environment: { SAMEBIT_MIN_SPEC: "1" },
  });
  await checkAll(runtime, ["softmax"], rows(2, [3840, 3841, 8192]));
});
