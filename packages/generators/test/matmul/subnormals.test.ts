// The bound that decides which elements a device that flushes subnormals must compute again.

import { expect, test } from "vitest";
import { denseView, planMatmul } from "../../src/index.js";
import { difference } from "./oracle.js";
import { DISCRETE, flushingRig, multiply, openRigs, posing, problem, runPlan } from "./rig.js";

const [cpu] = await openRigs("cpu");
const flushed = flushingRig(cpu);

const bf16 = (values) =>
  Uint16Array.from(new Uint32Array(Float32Array.from(values).buffer), (bits) => bits >>> 16);

/** A row and a column whose product is u² times their scales, which is the least that such values can give. */
const cancelling = (u) => ({ row: [1 + u, -1 - u], column: [1 + u, 1 + u] });
const U = 2 ** -7;
const CASES = [
  ["f32", -80, cancelling(2 ** -23), (values) => Float32Array.from(values)],
  ["f64", -918, cancelling(2 ** -52), (values) => Float64Array.from(values)],
  ["bf16", -112, { row: [1 + 2 * U, -1 - U], column: [1 + 2 * U, 1 + 3 * U] }, bf16],
];

test.each(CASES)(
  "%s is repaired exactly below exponents that sum to %i",
  async (type, bound, lines, store) => {
    const shifts = [-2, -1, 0, 1];
    const a = {
      view: denseView(type, [shifts.length, 2]),
      data: store(shifts.flatMap((shift) => lines.row.map((value) => value * 2 ** (bound / 2 + shift)))),
    };
    const b = {
      view: denseView(type, [2, 1]),
      data: store(lines.column.map((value) => value * 2 ** (bound / 2))),
    };
    const given = { a, b, request: { a: a.view, b: b.view } };
    const { product: expected } = await multiply(cpu, given);
    const rig = posing(flushed, { kind: "software", serialLanes: undefined });
    const { plan, product } = await multiply(rig, given);
    expect(difference(product, expected)).toBeUndefined();

    const alone = async (steps) => {
      const [result] = await runPlan(rig, { ...plan, steps }, [a.data, b.data], [expected.slice()]);
      return [...result].map((value, at) => value === expected[at]);
    };
    const [scanA, scanB, plain, repair] = plan.steps;
    expect(await alone([plain])).toEqual([false, false, true, true]);
    expect(await alone([scanA, scanB, repair])).toEqual([true, true, false, false]);
  },
);

test("a subnormal operand is repaired beside a huge one", async () => {
  const a = { view: denseView("f32", [2, 1]), data: Float32Array.of(2 ** -140, 0) };
  const b = { view: denseView("f32", [1, 2]), data: Float32Array.of(2 ** 120, Infinity) };
  const { product } = await multiply(flushed, { a, b, request: { a: a.view, b: b.view } });
  expect([...product]).toEqual([2 ** -20, Infinity, 0, NaN]);
});

test.each([
  ["f16", { type: "f16", m: 64 }, {}],
  ["integers", { type: "i32", m: 64 }, {}],
  ["a matrix–vector product", { m: 1 }, {}],
  ["a device that emulates fma", { m: 64 }, { fusedFma: false }],
])("a GPU scans nothing for %s", (_, sizes, arithmetic) => {
  const { target } = posing(flushed, { ...DISCRETE, arithmetic });
  expect(planMatmul(problem({ ...sizes, n: 64, k: 64 }).request, target).steps).toHaveLength(1);
});
