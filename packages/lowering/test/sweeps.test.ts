// The built operations beside the processor's own, on far more operands than the host could judge.

import { runKernel } from "@samebit/harness";
import { buildKernel } from "@samebit/kernel/internal";
import { describe, expect, test } from "vitest";
import { lower } from "../src/index.js";
import { divide, divideWithFma, reciprocal, squareRoot } from "../src/math/division.js";
import { bitsOf, formats, fromBits, highOf, withHigh } from "../src/math/format.js";
import { softFma } from "../src/math/soft-float.js";
import { Wide } from "../src/math/wide.js";
import { reference } from "./suite.js";

const WORKGROUPS = 8;

/** How many of the counters below `count` make the two floats differ. */
async function differences(count, pair) {
  const kernel = buildKernel({ name: "sweep", workgroupSize: 1 }, (k) => {
    const wrong = k.variable(k.u32(0).splat(4));
    const lanes = k.vector([0, 1, 2, 3].map((lane) => k.u32(lane)));
    k.for({ start: k.workgroupId.x.mul(4), end: count, step: 4 * WORKGROUPS }, (at) => {
      const [built, native] = pair(lanes.add(at));
      const same = bitsOf(built).eq(bitsOf(native)).or(built.isNaN().and(native.isNaN()));
      wrong.set(wrong.get().add(same.not().cast("u32")));
    });
    k.output("wrong", "u32").store(k.workgroupId.x.mul(4), wrong.get());
  });
  const lowered = lower(kernel, reference, { math: "strict", subnormals: "device" });
  const arrays = [new Uint32Array(4 * WORKGROUPS)];
  const [counts] = await runKernel(reference.device, lowered, { arrays, grid: [WORKGROUPS, 1, 1] });
  return counts.reduce((sum, each) => sum + each);
}

function scramble(counter, stream) {
  const mix = (word) => word.xor(word.shr(15)).mul(0x9e3779b1);
  return mix(mix(mix(counter.mul(8).add(stream))));
}

/** Any bits at all. */
function anyFloat(type, counter, stream) {
  const words = Array.from({ length: formats[type].words }, (_, at) => scramble(counter, 2 * stream + at));
  return fromBits(new Wide(words));
}

/** Of either sign, from 1 to 4. */
function moderateFloat(type, counter, stream) {
  const { exponentShift, high } = formats[type];
  const x = anyFloat(type, counter, stream);
  return withHigh(
    x,
    highOf(x)
      .and(2 ** 31 + 2 ** (exponentShift + 1) - 1)
      .add(high(1)),
  );
}

const fromOne = (counter) => counter.add(formats.f32.high(1)).bitcast("f32");

test("a sweep counts the differences that there are", async () => {
  const pair = (counter) => [fromOne(counter), fromOne(counter.and(0xfffffffc))];
  expect(await differences(1024, pair)).toBe(768);
});

test("the f32 reciprocal is correctly rounded for every significand", async () => {
  const pair = (counter) => [reciprocal(fromOne(counter)), fromOne(counter).like(1).div(fromOne(counter))];
  expect(await differences(2 ** 23, pair)).toBe(0);
});

test("the f32 square root is correctly rounded for every significand", async () => {
  expect(
    await differences(2 ** 24, (counter) => [squareRoot(fromOne(counter)), fromOne(counter).sqrt()]),
  ).toBe(0);
});

describe.each([
  ["f32", "any bits", anyFloat],
  ["f32", "moderate sizes", moderateFloat],
  ["f64", "any bits", anyFloat],
  ["f64", "moderate sizes", moderateFloat],
])("%s of %s", (type, _, random) => {
  const sweep = (pair) =>
    differences(2 ** 20, (counter) => pair(...[0, 1, 2].map((stream) => random(type, counter, stream))));

  test("division", async () => {
    expect(await sweep((a, b) => [divide(a, b), a.div(b)])).toBe(0);
    expect(await sweep((a, b) => [divide(a.mul(b), b), a.mul(b).div(b)])).toBe(0);
    if (type === "f32") expect(await sweep((a, b) => [divideWithFma(a, b), a.div(b)])).toBe(0);
  });

  test("square root", async () => {
    expect(await sweep((a) => [squareRoot(a), a.sqrt()])).toBe(0);
  });

  test("fma", async () => {
    expect(await sweep((a, b, c) => [softFma(a, b, c), a.fma(b, c)])).toBe(0);
    expect(await sweep((a, b) => [softFma(a, b, a.mul(b).neg()), a.fma(b, a.mul(b).neg())])).toBe(0);
  });
});
