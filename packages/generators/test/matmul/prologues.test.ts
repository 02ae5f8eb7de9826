// An operand that is computed where it is loaded gives the bits that storing it would.

import { sampled } from "@samebit/drivers";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { argumentWords, castProgram, denseView } from "../../src/index.js";
import { matmulShapeClass, planMatmul, prologueObstacle } from "../../src/index.js";
import { computed, encode, productOf, programFor, PROLOGUES } from "./computed.js";
import { difference, seeded } from "./oracle.js";
import { candidatesFor, DISCRETE, exactOnes, expectExact, flushingRig, matrix, openRigs } from "./rig.js";
import { MASKING, posing, referenceOf, runPlan, splittingRig } from "./rig.js";

const [cpu, checking, ...drivers] = await openRigs("cpu", "checking", "native", "vulkan", "opencl", "webgpu");
const KINDS = {
  gpu: DISCRETE,
  software: { kind: "software", serialLanes: undefined },
  processor: { serialLanes: 4 },
  registered: { serialLanes: 4, registered: cpu.device.registered },
};

const defaultFor = (rig, given) => exactOnes(candidatesFor(rig, given))[0];
const obstacleTo = (rig, given, candidate = defaultFor(rig, given)) =>
  prologueObstacle(given.request, rig.target, candidate);

/** Shrinks some elements of an f32 input, so that a prologue or a sum meets subnormals. */
function shrinking(seed) {
  const random = seeded(seed);
  return ({ view, data }) => {
    for (const at of view.type === "f32" ? data.keys() : [])
      if (random() < 0.05 || seed % 3 === 0) data[at] *= [2 ** -66, 2 ** -124, 2 ** -132][(seed % 5) % 3];
  };
}

const layout = fc.record({
  transposed: fc.boolean(),
  offset: fc.constantFrom(0, 0, 4, 67),
  pad: fc.constantFrom(0, 0, 1, 4),
  step: fc.constantFrom(1, 1, 1, 2),
  shared: fc.subarray([0, 1, 2, 3], { maxLength: 2 }),
});
const cases = fc.record({
  batch: fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 2 }),
  sizes: fc.oneof(
    fc.tuple(fc.constantFrom(1, 3, 8), fc.constantFrom(1, 12, 19), fc.constantFrom(1, 516, 1101)),
    fc.tuple(fc.constantFrom(1, 3, 40), fc.constantFrom(1, 2, 68, 301), fc.constantFrom(1, 7, 12)),
  ),
  name: fc.constantFrom(...Object.keys(PROLOGUES)),
  sides: fc.constantFrom("a", "b", "ab"),
  layouts: fc.array(layout, { minLength: 4, maxLength: 4 }),
  limits: fc.constantFrom({}, { maxBindingBytes: 65536, bindingAlignmentBytes: 256 }),
  pick: fc.oneof(fc.constant(0), fc.nat()),
});

function productFrom({ batch, sizes: [m, n, k], name, sides, layouts }, change = () => {}) {
  const operand = (side, shape, own) => {
    if (sides.includes(side)) return computed(name, shape, own, change);
    const stored = matrix(PROLOGUES[name].program.outputs[0], shape, own[0]);
    change(stored);
    return stored;
  };
  return productOf(operand("a", [...batch, m, k], layouts), operand("b", [...batch, k, n], layouts.slice(2)));
}

test.each([
  ["gpu", cpu, false, 25],
  ["processor", cpu, false, 40],
  ["registered", cpu, false, 8],
  ["gpu", checking, false, 4],
  ["processor", checking, false, 6],
  ["gpu", cpu, true, 12],
  ["software", cpu, true, 25],
  ["processor", cpu, true, 12],
])("random prologues, views and limits (%s, %#)", async (kind, device, flushes, numRuns) => {
  const own = flushes ? flushingRig(device) : device;
  const property = fc.asyncProperty(cases, async (drawn) => {
    const rig = posing(own, { ...KINDS[kind], limits: drawn.limits });
    const given = productFrom(drawn, flushes ? shrinking(drawn.pick) : undefined);
    const candidates = exactOnes(candidatesFor(rig, given));
    const candidate = candidates[kind === "registered" ? 0 : drawn.pick % Math.min(candidates.length, 8)];
    // A prologue that only costs too much must still give the right bits.
    fc.pre(!obstacleTo(rig, given, candidate)?.includes("binding"));
    await expectExact(rig, given, candidate);
  });
  await fc.assert(property, {
    seed: 13,
    numRuns: sampled(numRuns),
    endOnFailure: true,
  });
});

describe.each([posing(cpu, KINDS.registered), ...drivers])("$name", (rig) => {
  test("takes a cast, a scaled and a dequantised operand by default, with their subnormals", async () => {
    const tiny = shrinking(6);
    for (const given of [
      productOf(matrix("f32", [1, 523]), computed("widened", [523, 37])),
      productOf(computed("scaled", [2, 9, 21], [], tiny), matrix("f32", [2, 21, 11], { transposed: true })),
      productOf(matrix("f32", [9, 21]), computed("dequantised", [21, 37], [{}, { shared: [0] }], tiny)),
    ]) {
      expect(obstacleTo(rig, given)).toBeUndefined();
      await expectExact(rig, given);
    }
  });

  test("rounds to f16 in what a GPU would run", async () => {
    const given = productOf(computed("toHalf", [20, 44]), computed("scaledHalf", [44, 36]));
    await expectExact(posing(rig, DISCRETE), given);
  });
});

test("a prologue that would lose a subnormal is repaired, though its result is normal or zero", async () => {
  const rig = posing(flushingRig(cpu), KINDS.software);
  const b = { view: denseView("f32", [1, 2]), data: Float32Array.of(2 ** 100, 1) };
  const least = 2 ** -126;
  const rows = {
    multiply: [
      [2 ** -140, 2 ** 100],
      [2 ** -70, 2 ** -70],
      [1.5 * 2 ** -64, 2 ** -63],
      [1, 1],
    ],
    subtract: [
      [least * 2 ** 22 + least / 2, least * 2 ** 22],
      [2 ** -110, 2 ** -130],
      [1, 1],
    ],
  };
  for (const [name, pairs] of Object.entries(rows)) {
    const view = denseView("f32", [pairs.length, 1]);
    const a = {
      view,
      data: Float32Array.from(pairs, ([x, y]) => (name === "multiply" ? x * y : x - y)),
      inputs: [0, 1].map((at) => Float32Array.from(pairs, (pair) => pair[at])),
      prologue: { program: programFor(name, "f32", ["input", "input"]), inputs: [view, view] },
    };
    await expectExact(rig, productOf(a, b));
  }
});

test.each(Object.keys(KINDS))("each program gets its own slots and arguments (%s)", async (kind) => {
  const epilogue = { program: programFor("clamp", "f32", ["input", "input", "argument"]) };
  for (const [m, n, k] of [
    [9, 20, 30],
    [2, 4, 9000],
  ]) {
    const given = productOf(computed("shifted", [m, k]), computed("offset", [k, n]));
    const least = matrix("f32", [m, n]);
    const request = { ...given.request, epilogue: { ...epilogue, inputs: [least.view] } };
    const rig = posing(cpu, KINDS[kind]);
    const inputs = [...given.a.inputs, ...given.b.inputs, least.data];
    const words = [...given.a.words, ...given.b.words, ...argumentWords("f32", 900)];
    const [result] = await runPlan(
      rig,
      planMatmul(request, rig.target),
      inputs,
      [new Float32Array(m * n)],
      words,
    );
    const expected = referenceOf(given).map((sum, at) => Math.min(Math.max(sum, least.data[at]), 900));
    expect(difference(result, expected)).toBeUndefined();
  }
});

/** Only views, so any size is cheap. A second input has one element for each line. */
function requestFor(side, program, [m, n, k]) {
  const [type] = program.outputs;
  const request = { a: denseView(type, [m, k]), b: denseView(type, [k, n]) };
  const { shape } = request[side];
  const scales = { ...denseView("f32", shape), strides: side === "a" ? [1, 0] : [0, 1] };
  const inputs = [denseView(program.inputs[0], shape), scales].slice(0, program.inputs.length);
  return { request: { ...request, prologues: { [side]: { program, inputs } } } };
}

test("a prologue changes neither the shape class nor the number of launches", () => {
  for (const kind of [KINDS.gpu, KINDS.software, KINDS.processor]) {
    for (const side of ["a", "b"]) {
      const { request } = requestFor(side, PROLOGUES.dequantised.program, [40, 50, 60]);
      const stored = { a: request.a, b: request.b };
      const [fused, plain] = [request, stored].map((one) => planMatmul(one, posing(cpu, kind).target));
      expect(matmulShapeClass(request)).toEqual(matmulShapeClass(stored));
      expect(fused.steps).toHaveLength(plain.steps.length);
      expect(fused.workspaces.map(({ sizeBytes }) => sizeBytes)).toEqual(
        plain.workspaces.map(({ sizeBytes }) => sizeBytes),
      );
    }
  }
});

test("panels are kept only where one input decides them", () => {
  const { target } = posing(cpu, KINDS.processor);
  const keptFor = (program) =>
    planMatmul(requestFor("b", program, [200, 500, 600]).request, target).workspaces[0].keep;
  const [half, brain] = ["f16", "bf16"].map((type) => keptFor(castProgram(type, "f32")));
  expect([half.slot, brain.slot]).toEqual([1, 1]);
  expect(half.key).not.toBe(brain.key);
  const fastMathChangesIt = programFor("sqrt", "f32", ["input"]);
  for (const program of [PROLOGUES.wrapped.program, PROLOGUES.dequantised.program, fastMathChangesIt])
    expect(keptFor(program)).toBeUndefined();
});

test("panels that could not be kept are staged, where one tile has all the rows", async () => {
  const rig = posing(cpu, { ...MASKING, serialLanes: 8 });
  const workspacesFor = (request) => planMatmul(request, rig.target).workspaces.length;
  const stored = (m, n) => ({ a: denseView("f32", [m, 1024]), b: denseView("f32", [1024, n]) });
  expect([stored(8, 30_000), stored(8, 40_000), stored(200, 40_000)].map(workspacesFor)).toEqual([1, 0, 1]);
  const given = productOf(computed("scaled", [9, 600]), computed("dequantised", [600, 70]));
  expect((await expectExact(rig, given)).variant).toContain("staged");
});

describe("obstacles", () => {
  const erf = programFor("erf", "f32", ["input"]);
  const { widened, scaled, dequantised } = PROLOGUES;
  const LARGE = [2048, 2048, 2048];

  test.each([
    ["gpu", {}, "b", widened.program, LARGE],
    ["gpu", {}, "a", scaled.program, LARGE],
    ["gpu", {}, "b", dequantised.program, LARGE],
    ["gpu", {}, "b", erf, [1, 2048, 2048]],
    ["gpu", { arithmetic: { subnormals: false } }, "a", scaled.program, LARGE],
    ["processor", {}, "b", erf, LARGE],
    ["processor", {}, "a", scaled.program, LARGE],
    ["processor", { limits: { maxWorkgroupBytes: 4096 } }, "a", scaled.program, [8, 8, 8]],
    ["processor", {}, "b", scaled.program, [4096, 1, 4096]],
    ["processor", {}, "b", castProgram("f32", "f16"), LARGE],
    ["registered", {}, "b", dequantised.program, [1, 4096, 4096]],
    ["registered", {}, "b", widened.program, LARGE],
    ["registered", {}, "a", scaled.program, LARGE],
    ["registered", {}, "a", scaled.program, [1, 4096, 4096]],
    ["registered", {}, "a", widened.program, [4096, 1, 4096]],
  ])("there is none (%s, %#)", (kind, more, ...given) => {
    expect(obstacleTo(posing(cpu, { ...KINDS[kind], ...more }), requestFor(...given))).toBeUndefined();
  });

  test.each([
    [/computed 16 times/, "gpu", {}, "a", erf, LARGE],
    [/need 5 buffers/, "gpu", { limits: { maxBindings: 4 } }, "b", dequantised.program, [8, 8, 8]],
    [/one binding/, "gpu", { limits: { maxBindingBytes: 16384 } }, "b", widened.program, [2, 30, 600]],
    [/known answer/, "gpu", { arithmetic: { rearranges: true } }, "b", erf, [1, 8, 8]],
    [/nothing to multiply/, "gpu", {}, "a", scaled.program, [8, 8, 0]],
  ])("%s", (reason, kind, more, ...given) => {
    expect(obstacleTo(posing(cpu, { ...KINDS[kind], ...more }), requestFor(...given))).toMatch(reason);
  });

  test("the matrix units", () => {
    const given = requestFor("a", castProgram("f32", "f16"), [64, 64, 64]);
    const units = candidatesFor(checking, given).find(({ matrixUnits }) => matrixUnits);
    expect(obstacleTo(checking, given, units)).toMatch(/matrix units/);
  });
});

describe.each(["gpu", "processor"])("the known answer on a %s", (kind) => {
  async function isReproduced(rig, { step, words, runs }) {
    const results = [];
    for (const fills of runs) {
      const [sums, ...inputs] = step.buffers
        .map(({ slot }) => fills.find((fill) => fill.slot === slot))
        .map(({ type, values }) => encode(type, values))
        .reverse();
      const buffers = step.buffers.map((binding, slot) => ({ ...binding, slot }));
      const steps = [{ ...step, program: rig.program, buffers, takesArguments: [...words.keys()] }];
      results.push(
        await runPlan(rig, { steps }, inputs.reverse(), [sums], words, { startsFromOutputs: true }),
      );
    }
    return results.every(([sums]) => sums.every((sum) => Object.is(sum, 0)));
  }

  test.each(["scaled", "dequantised", "shifted", "scaledHalf"])(
    "of %s is met, and not with a split fma",
    async (name) => {
      const given = productOf(computed(name, [3, 16]), computed(name, [16, 16], [{}, { shared: [0] }]));
      const [right, wrong] = [cpu, splittingRig(cpu)].map((rig) => posing(rig, KINDS[kind]));
      const { program } = planMatmul(given.request, right.target).steps.at(-1);
      const answer = program.knownAnswer(true);
      expect(await isReproduced({ ...right, program }, answer)).toBe(true);
      // A product of two f16 is exact, so splitting changes nothing.
      expect(await isReproduced({ ...wrong, program }, answer)).toBe(name === "scaledHalf");
    },
  );
});
