// Matrix-unit variants stay within the bounds that docs/matmul.md states, and are exact on integers.

import { describe, expect, test } from "vitest";
import { castProgram, denseView, planMatmul } from "../../src/index.js";
import { eachOutput } from "./oracle.js";
import {
  candidatesFor,
  DISCRETE,
  expectExact,
  multiply,
  openRigs,
  posing,
  problem,
  referenceOf,
  runPlan,
  TRANSPOSES,
} from "./rig.js";

const [checking, ...drivers] = await openRigs("checking", "vulkan", "webgpu");

const gamma = (k) => (k * 2 ** -23) / (1 - k * 2 ** -23);
const BOUNDS = {
  none: gamma,
  f16: (k) => 2 * 2 ** -11 + 2 ** -22 + gamma(k),
  bf16: (k) => 2 * 2 ** -8 + 2 ** -16 + gamma(k),
  bf16x3: (k) => 2 ** -22 + gamma(6 * k),
};

/** The largest error, in units of the sum of the products' sizes. */
function worstError({ a, b }, product) {
  const sums = eachOutput(a, b, (k, x, y) => {
    const terms = Array.from({ length: k }, (_, at) => x(at) * y(at));
    return [terms.reduce((sum, term) => sum + term, 0), terms.reduce((sum, term) => sum + Math.abs(term), 0)];
  });
  return Math.max(...sums.map(([exact, scale], at) => Math.abs(product[at] - exact) / (scale || 1)));
}

async function expectWithinBound(rig, given, candidate) {
  if (candidate.grants.length === 0) return expectExact(rig, given, candidate);
  const { product } = await multiply(rig, given, candidate);
  const bound = BOUNDS[candidate.variant.conversion](given.request.a.shape.at(-1));
  expect(worstError(given, product), `${rig.name} ${candidate.name}`).toBeLessThanOrEqual(bound);
}

/** The first candidate of each path. */
function paths(rig, given) {
  const units = candidatesFor(rig, given).filter(({ matrixUnits }) => matrixUnits);
  return [...new Map(units.reverse().map((candidate) => [candidate.variant.conversion, candidate])).values()];
}

describe("the interpreter", () => {
  test.each([
    ["f16", ["accumulation-order"]],
    ["bf16", ["accumulation-order"]],
    ["f32", ["bf16x3", "bf16", "f16"].map((rounding) => `accumulation-order,operand-rounding-${rounding}`)],
    ["i8", [""]],
    ["i32", [""]],
    ["u32", [""]],
  ])("%s, under the grants %j", async (type, grants) => {
    const problems = [
      problem({ type, batch: [2], m: 20, n: 36, k: 20, ...TRANSPOSES[1] }),
      problem({ type, m: 35, n: 3, k: 2, ...TRANSPOSES[2] }),
      problem({ type, m: 3, n: 2, k: 0 }),
    ];
    expect(paths(checking, problems[0]).map((candidate) => candidate.grants.join())).toEqual(grants);
    for (const given of problems)
      for (const candidate of paths(checking, given)) await expectWithinBound(checking, given, candidate);
  });

  test("every arrangement for a GPU, split-K included", async () => {
    const gpu = posing(checking, DISCRETE);
    const of = (m, k) =>
      candidatesFor(gpu, { request: { a: denseView("i8", [m, k]), b: denseView("i8", [k, m]) } });
    const units = [...of(4096, 4096), ...of(16, 1024).slice(0, 1)].filter(({ matrixUnits }) => matrixUnits);
    expect(units.at(-1).variant.splits).toBe(2);
    for (const [at, candidate] of units.entries()) {
      const [m, n, k] = candidate.variant.splits > 1 ? [4, 4, 520] : [70, 68, 36];
      await expectExact(gpu, problem({ type: "i8", m, n, k, ...TRANSPOSES[at % 4] }), candidate);
    }
  });

  test("an epilogue takes the totals of every pass", async () => {
    const rig = posing(checking, { arithmetic: { maxLoopIterations: 2048 } });
    const given = problem({ type: "i8", m: 35, n: 18, k: 520 });
    const request = { ...given.request, epilogue: { program: castProgram("i32", "f32"), inputs: [] } };
    const [candidate] = candidatesFor(rig, given).filter(({ matrixUnits }) => matrixUnits);
    const plan = planMatmul(request, rig.target, candidate);
    expect(plan.steps).toHaveLength(2);
    const [result] = await runPlan(rig, plan, [given.a.data, given.b.data], [new Float32Array(35 * 18)]);
    expect(result).toEqual(Float32Array.from(referenceOf(given)));
  });

  test("the bound for bf16x3 is one that plain bf16 misses", async () => {
    const given = problem({ m: 8, n: 8, k: 2 });
    const plain = paths(checking, given).find(({ variant }) => variant.conversion === "bf16");
    expect(worstError(given, (await multiply(checking, given, plain)).product)).toBeGreaterThan(
      BOUNDS.bf16x3(2),
    );
  });
});

describe.each(drivers)("$name", (rig) => {
  const operands = rig.target.capabilities.matrixShapes.map(({ operand }) => operand);
  const types = [
    ...(operands.includes("f16") ? ["f16", "f32"] : []),
    ...(operands.includes("i8") ? ["i8", "i32"] : []),
  ];

  test.runIf(process.env.CI === "true" && rig.name === "vulkan")("has f16 and i8 units", () => {
    expect(types).toHaveLength(4);
  });

  test.each(types)("%s", async (type) => {
    const layout = TRANSPOSES[types.indexOf(type)];
    const given = problem({ type, m: 36, n: 44, k: 532, ...layout });
    const odd = problem({ type, m: 35, n: 17, k: 13 });
    const candidates = paths(rig, given);
    expect(candidates).not.toEqual([]);
    for (const candidate of candidates) {
      await expectWithinBound(rig, given, candidate);
      if (type === "f16" && rig.name === "vulkan") await expectWithinBound(rig, odd, candidate);
    }
  });
});
