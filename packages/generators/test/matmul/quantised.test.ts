// Quantised weights under the kernels and the cuts that only other devices would choose.

import { isLong } from "@samebit/drivers";
import { expect, test } from "vitest";
import { denseView } from "../../src/index.js";
import { seeded } from "./oracle.js";
import { candidatesFor, DISCRETE, expectExact, flushingRig, matrix, openRigs, posing } from "./rig.js";

const [cpu, checking] = await openRigs("cpu", "checking");

/** Four bits, with packed zero points. `data` has the weights written out. */
function problem({ m, n, k, blockSize, exponent = 0 }) {
  const random = seeded(k);
  const blocks = Math.ceil(k / blockSize);
  const lengths = [4 * Math.ceil(k / 8), blocks, Math.ceil(blocks / 2)];
  const bytes = (length) => Uint8Array.from({ length: n * length }, () => Math.floor(random() * 256));
  const inputs = [
    bytes(lengths[0]),
    Float32Array.from({ length: n * blocks }, () => (random() - 0.5) * 2 ** exponent),
    bytes(lengths[2]),
  ];
  const code = (array, row, at) => (inputs[array][row * lengths[array] + (at >> 1)] >> (4 * (at % 2))) & 15;
  const data = Float32Array.from({ length: k * n }, (_, at) => {
    const [inner, row] = [Math.floor(at / n), at % n];
    const block = Math.floor(inner / blockSize);
    return (code(0, row, inner) - code(2, row, block)) * inputs[1][row * blocks + block];
  });
  const [a, b] = [matrix("f32", [m, k]), { view: denseView("f32", [k, n]), data, inputs }];
  const format = { bits: 4, isSigned: false, blockSize, zeroPoints: "packed" };
  const arrays = lengths.map((length, at) => denseView(at === 1 ? "f32" : "u8", [n, length]));
  return { a, b, request: { a: a.view, b: b.view, quantised: { format, arrays } } };
}

test.each([
  [1, 32],
  [1, 20],
  [9, 32],
])("a GPU's kernels for %i rows decode blocks of %i", async (m, blockSize) => {
  const [rig, given] = [posing(cpu, DISCRETE), problem({ m, n: 21, k: 1061, blockSize })];
  for (const candidate of candidatesFor(rig, given).slice(0, isLong ? 6 : 1))
    await expectExact(rig, given, candidate);
});

test.each([
  ["a GPU", DISCRETE, 2],
  ["a processor", { serialLanes: 4 }, 2],
  ["a processor", { serialLanes: 4 }, 5],
])("on %s, blocks may straddle the cuts of a product", async (_, kind, m) => {
  const rig = posing(cpu, { ...kind, limits: { maxBindingBytes: 2 ** 15, bindingAlignmentBytes: 256 } });
  const plan = await expectExact(rig, problem({ m, n: 11, k: 8100, blockSize: 120 }));
  expect(plan.steps.length).toBeGreaterThan(4);
});

test("no kernel reads outside the arrays", async () => {
  await expectExact(posing(checking, DISCRETE), problem({ m: 1, n: 3, k: 37, blockSize: 16 }));
  await expectExact(posing(checking, DISCRETE), problem({ m: 3, n: 3, k: 37, blockSize: 16 }));
});

test.each([1, 5])("subnormal weights survive a device that flushes, with %i rows", async (m) => {
  await expectExact(
    posing(flushingRig(cpu), DISCRETE),
    problem({ m, n: 5, k: 40, blockSize: 16, exponent: -130 }),
  );
});
