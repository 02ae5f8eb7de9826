// What each backend runs by default, against the oracle.

import { describe, expect, test } from "vitest";
import { difference, referenceProduct } from "./oracle.js";
import { expectExact, multiply, openRigs, posing, referenceOf } from "./rig.js";
import { LONG, SMALL, special, TYPED } from "./cases.js";

const rigs = await openRigs("cpu", "checking", "native", "vulkan", "opencl", "webgpu");
const registered = {
  ...posing(rigs[0], { registered: rigs[0].device.registered }),
  name: "a backend's own kernel",
};

describe.each([...rigs, registered])("$name", (rig) => {
  const isSlow = rig.name === "checking";

  test("sizes 1 to 17, with all transposes", async () => {
    for (const given of SMALL) await expectExact(rig, given);
  });

  test("K around and far past a chunk, M = 513, and empty axes", async () => {
    for (const given of LONG.filter(({ request }) => !isSlow || request.a.shape.at(-1) < 1000))
      await expectExact(rig, given);
  });

  test("NaN, infinities and signed zeros survive the padding", async () => {
    await expectExact(rig, special());
  });

  test("the other types", async () => {
    // PoCL takes a second to compile a kernel, and these three types share their code with the others.
    const left = [
      ...(rig.name === "opencl" ? ["bf16", "i32", "u32"] : []),
      ...(rig.target.arithmetic.f64 ? [] : ["f64"]),
    ];
    for (const given of TYPED.filter(({ a }) => !left.includes(a.view.type))) await expectExact(rig, given);
  });
});

test("a wrong summation order is caught", async () => {
  const given = LONG.find(({ request }) => request.a.shape.at(-1) === 20011);
  const { product } = await multiply(rigs[0], given);
  expect(difference(product, referenceOf(given))).toBeUndefined();
  const unfused = (a, b, c) => Math.fround(Math.fround(a * b) + c);
  for (const wrong of [
    { chunkLength: 256 },
    { chunkLength: 513 },
    { chunkLength: 2 ** 20 },
    { step: unfused },
  ])
    expect(difference(product, referenceProduct(given.a, given.b, wrong))).toBeDefined();
});
