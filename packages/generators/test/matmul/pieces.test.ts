// Products that must be cut up, with and without an epilogue, keep their bits and their memory bound.

import { sampled } from "@samebit/drivers";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { argumentWords, denseView, elementCount, planMatmul } from "../../src/index.js";
import { difference, offsetsOf, seeded } from "./oracle.js";
import { candidatesFor, DISCRETE, exactOnes, expectExact, matrix, openRigs, posing, problem } from "./rig.js";
import { flushingRig, referenceOf, runPlan } from "./rig.js";

const [cpu, checking] = await openRigs("cpu", "checking");
const NARROW_BINDINGS = { maxBindingBytes: 16384, bindingAlignmentBytes: 256 };
const KINDS = {
  gpu: { ...DISCRETE },
  software: { kind: "software", serialLanes: undefined },
  processor: { serialLanes: 4 },
  masking: { serialLanes: 8, prefetches: true, maskedAccess: ["f32", "u32", "i8"] },
  registered: { serialLanes: 4, registered: cpu.device.registered },
};

/** Gives the sign of `product · alpha + other` as i8, each element's position, and perhaps the value itself. */
const program = (keepsValue) => ({
  key: `test ${keepsValue}`,
  inputs: ["f32", "f32"],
  arguments: ["f32"],
  outputs: ["i8", "u32", ...(keepsValue ? ["f32"] : [])],
  usesIndex: true,
  emit(_, { inputs: [product, other], arguments: [alpha], index }) {
    const value = product.mul(alpha).add(other);
    return [value.lt(0).cast("i32").neg(), index, ...(keepsValue ? [value] : [])];
  },
});

async function expectEpilogue(rig, given, candidate, { keepsValue, layout }) {
  const shape = [...given.request.a.shape.slice(0, -1), given.request.b.shape.at(-1)];
  const other = matrix("f32", shape, layout);
  const epilogue = { program: program(keepsValue), inputs: [other.view] };
  const plan = planMatmul({ ...given.request, epilogue }, rig.target, candidate);
  const count = elementCount(shape);
  const outputs = [
    new Int8Array(count),
    new Uint32Array(count),
    ...(keepsValue ? [new Float32Array(count)] : []),
  ];
  await runPlan(rig, plan, [given.a.data, given.b.data, other.data], outputs, argumentWords("f32", 0.3));

  const offsets = offsetsOf(other.view);
  const values = referenceOf(given).map(
    (sum, at) => Math.fround(sum * Math.fround(0.3)) + other.data[offsets[at]],
  );
  const expected = [
    Int8Array.from(values, (value) => (value < 0 ? -1 : 0)),
    Uint32Array.from(values.keys()),
    values,
  ];
  for (const [at, output] of outputs.entries())
    expect(difference(output, expected[at]), plan.variant).toBeUndefined();
  return plan;
}

const layout = fc.record({
  transposed: fc.boolean(),
  offset: fc.constantFrom(0, 0, 4, 67),
  pad: fc.constantFrom(0, 0, 1, 4),
  step: fc.constantFrom(1, 1, 1, 2),
  shared: fc.subarray([0, 1, 2], { maxLength: 2 }),
});
const sizes = fc.oneof(
  fc.tuple(
    fc.integer({ min: 1, max: 12 }),
    fc.integer({ min: 1, max: 20 }),
    fc.constantFrom(0, 1, 516, 1100),
  ),
  fc.tuple(fc.constantFrom(1, 3, 72), fc.constantFrom(1, 2, 68, 301), fc.integer({ min: 1, max: 12 })),
);
const cases = fc.record({
  batch: fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 3 }),
  sizes,
  a: layout,
  b: layout,
  limits: fc.constantFrom({}, NARROW_BINDINGS),
  pick: fc.oneof(fc.constant(0), fc.nat()),
  epilogue: fc.option(fc.record({ keepsValue: fc.boolean(), layout }), { freq: 2 }),
});

test.each([
  ["gpu", cpu, 60],
  ["processor", cpu, 80],
  ["masking", cpu, 40],
  ["registered", cpu, 120],
  ["gpu", checking, 8],
  ["processor", checking, 8],
  ["masking", checking, 8],
])("random views, batches, limits and epilogues (%s, %#)", async (kind, device, numRuns) => {
  const property = fc.asyncProperty(
    cases,
    async ({ batch, sizes: [m, n, k], a, b, limits, pick, epilogue }) => {
      const rig = posing(device, { ...KINDS[kind], limits: { maxVectorLanes: 16, ...limits } });
      const given = problem({ batch, m, n, k, a, b });
      const candidates = exactOnes(candidatesFor(rig, given));
      const candidate =
        candidates[kind === "registered" || device === checking ? 0 : pick % candidates.length];
      await (epilogue ? expectEpilogue(rig, given, candidate, epilogue) : expectExact(rig, given, candidate));
    },
  );
  await fc.assert(property, { seed: 11, numRuns: sampled(numRuns), endOnFailure: true });
});

/** Shrinks one element in about every second line, so that some sums meet subnormals and others cannot. */
function withTinyValues(given, seed) {
  const random = seeded(seed);
  const k = given.request.a.shape.at(-1);
  for (const { data } of [given.a, given.b]) {
    const shrinksAll = random() < 0.3;
    for (const at of data.keys())
      if (shrinksAll || random() * k < 0.7) data[at] *= random() < 0.5 ? 2 ** -72 : 2 ** -132;
  }
  return given;
}

test.each([
  ["gpu", cpu, 60],
  ["processor", cpu, 80],
  ["registered", cpu, 40],
  ["software", cpu, 60],
  ["software", checking, 8],
])("the same where subnormals occur, and are flushed (%s, %#)", async (kind, device, numRuns) => {
  const flushed = flushingRig(device);
  const loopBounds = fc.constantFrom(undefined, 2048);
  const property = fc.asyncProperty(
    cases,
    loopBounds,
    async ({ batch, sizes: [m, n, k], a, b, limits, pick, epilogue }, maxLoopIterations) => {
      const rig = posing(flushed, { ...KINDS[kind], limits, arithmetic: { maxLoopIterations } });
      const given = withTinyValues(problem({ batch, m, n, k, a, b }), pick);
      const candidates = exactOnes(candidatesFor(rig, given));
      const candidate = candidates[kind === "registered" ? 0 : pick % Math.min(candidates.length, 6)];
      await (epilogue ? expectEpilogue(rig, given, candidate, epilogue) : expectExact(rig, given, candidate));
    },
  );
  await fc.assert(property, { seed: 12, numRuns: sampled(numRuns), endOnFailure: true });
});

test("an operand whose one chunk spans more than a binding is copied closer together", async () => {
  const rig = posing(checking, { ...DISCRETE, limits: NARROW_BINDINGS });
  const plan = await expectExact(rig, problem({ type: "f16", m: 2, n: 30, k: 600 }));
  expect(plan.steps.map(({ program }) => program.key).join()).toContain("matmul copy");
});

test("K runs in passes where a device cuts long loops short", async () => {
  const rig = posing(cpu, { serialLanes: undefined, arithmetic: { maxLoopIterations: 4096 } });
  const plan = await expectExact(rig, problem({ m: 3, n: 5, k: 5000 }));
  expect(plan.steps).toHaveLength(4);
});

test.each(Object.keys(KINDS))("an epilogue adds no launch (%s)", async (kind) => {
  const rig = posing(cpu, KINDS[kind]);
  for (const given of [problem({ m: 20, n: 30, k: 40 }), problem({ m: 4, n: 4, k: 20000 })]) {
    const fused = await expectEpilogue(rig, given, undefined, { keepsValue: true, layout: { shared: [0] } });
    expect(fused.steps).toHaveLength(planMatmul(given.request, rig.target).steps.length);
  }
});

test("a product with a bias fits the 32 scalars that every device takes", () => {
  const epilogue = { program: program(true), inputs: [denseView("f32", [8, 8])] };
  const { request } = problem({ m: 8, n: 8, k: 8 });
  const [step] = planMatmul({ ...request, epilogue }, posing(cpu, DISCRETE).target).steps;
  expect(step.program.build().scalars.length).toBeLessThanOrEqual(32);
});

describe("workspaces", () => {
  const limits = { maxBindingBytes: 2 ** 32 - 256 };
  const narrowing = {
    key: "narrow",
    inputs: ["f32"],
    arguments: [],
    outputs: ["f16"],
    emit: (_, { inputs }) => inputs,
  };

  test.each([
    ["f32", 8192, 8192, 8192],
    ["f32", 64, 1_000_000, 384],
    ["f32", 1024, 1024, 500_000],
    ["f16", 30_000, 30_000, 16],
    ["f16", 16384, 16384, 16384],
  ])("take at most half the operands and result, and 64 MiB (%s %ix%ix%i)", (type, m, n, k) => {
    const epilogue = type === "f16" ? { program: narrowing, inputs: [] } : undefined;
    const request = { a: denseView(type, [m, k]), b: denseView(type, [k, n]), epilogue };
    const bound = ((m * k + k * n + m * n) * (type === "f16" ? 2 : 4)) / 2 + 64 * 2 ** 20;
    for (const kind of Object.values(KINDS)) {
      const rig = posing(cpu, { ...kind, limits });
      const [first, split] = [{}, { splitK: true }].map(
        (forced) => candidatesFor(rig, { request }, forced)[0],
      );
      for (const candidate of [first, split]) {
        const { workspaces } = planMatmul(request, rig.target, candidate);
        expect(workspaces.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0)).toBeLessThanOrEqual(bound);
      }
    }
  });

  test("packed panels of B are offered for keeping, under a key that does not depend on A", () => {
    const { target } = posing(cpu, KINDS.processor);
    const b = denseView("f32", [300, 400]);
    const [one, other] = [100, 37].map((m) => planMatmul({ a: denseView("f32", [m, 300]), b }, target));
    const sizeBytes = 300 * 400 * 4;
    expect(one.workspaces).toMatchObject([{ sizeBytes, keep: { slot: 1 }, inverse: { sizeBytes } }]);
    expect(other.workspaces[0].keep).toEqual(one.workspaces[0].keep);
    expect(one.steps.map(({ fills }) => fills)).toEqual([3, undefined]);
  });
});
