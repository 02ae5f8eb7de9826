// A slice with a negative step is a view, as in NumPy: writes pass through it, and every operation reads it.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as s from "../src/index.js";
import { backends, compiled } from "./backends.js";
import { upload, valuesOf } from "./element-values.js";

const backwards = { step: -1 };

const shifted = s.defineKernel(
  { name: "shifted", workgroupSize: 4, parameters: { x: { input: "f32" }, y: { output: "f32" } } },
  (k, { x, y }) => y.store(k.globalId.x, x.load(k.globalId.x.add(1))),
);

describe.each(backends)("$name", (backend) => {
  test.each(["f32", "i8"])(
    "a write to a reversed slice of %s reaches its source, and the other way",
    async (dtype) => {
      const runtime = await backend.open();
      const x = upload(runtime, dtype, [1, 2, 3]);
      const reversed = s.slice(x, backwards);
      s.writeRows(reversed, upload(runtime, dtype, [9]));
      expect(await valuesOf(x)).toEqual([1, 2, 9]);
      s.writeRows(x, upload(runtime, dtype, [7]));
      expect(await valuesOf(reversed)).toEqual([9, 2, 7]);
      s.writeRows(reversed, x);
      expect(await valuesOf(x)).toEqual([9, 2, 7]);
    },
  );
});

test("every operation gives for a reversed view what it gives for a copy", async () => {
  const runtime = await compiled.open();
  const square = s.slice(s.randomNormal(runtime, [40, 40], { seed: 1 }), [backwards, backwards]);
  const line = s.slice(s.randomNormal(runtime, [80], { seed: 2 }), { step: -2 });
  const picks = s.slice(s.arange(runtime, 40), backwards);
  const plain = s.randomNormal(runtime, [40, 40], { seed: 3 });
  function results(x, v, indices) {
    const y = s.zeros(runtime, [40]);
    s.launch(shifted, { x: v, y }, { invocations: 40 });
    return [
      y,
      s.matmul(x, x, { transposeA: true, c: v }),
      s.matmul(s.broadcastTo(v, [3, 40]), x),
      s.add(s.matmul(plain, plain), x),
      s.multiply(s.softmax(plain), v),
      s.layerNorm(x, { weight: v, bias: v }),
      s.sum(x, { axis: 0 }),
      s.argmax(x),
      s.topK(x, 3).indices,
      s.gather(x, indices, { axis: 1 }),
      s.tril(x),
    ];
  }
  const digests = (tensors) => Promise.all(tensors.map((tensor) => s.digest(tensor)));
  const copies = await Promise.all([square, line, picks].map((view) => view.to(runtime)));
  expect(await digests(results(square, line, picks))).toEqual(await digests(results(...copies)));
  expect(() => s.launch(shifted, { x: line, y: line }, { invocations: 40 })).toThrow("reversed");
});

/** NumPy's reshape is a view exactly where the new shape can step evenly through the same addresses. */
function hasStrides(addresses, shape) {
  const spans = shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1));
  const strides = spans.map((span, axis) => (shape[axis] > 1 ? addresses[span] - addresses[0] : 0));
  const addressOf = (at) =>
    spans.reduce(
      (sum, span, axis) => sum + (Math.floor(at / span) % shape[axis]) * strides[axis],
      addresses[0],
    );
  return addresses.every((address, at) => address === addressOf(at));
}

test("a write to a reshaped view reaches its source wherever strides can describe it", async () => {
  const runtime = await compiled.open();
  const steps = fc.array(fc.constantFrom(1, 1, -1, -1, 2, -2), { minLength: 3, maxLength: 3 });
  const axes = fc.oneof(fc.constant([0, 1, 2]), fc.shuffledSubarray([0, 1, 2], { minLength: 3 }));
  const seen = new Set();
  const property = fc.asyncProperty(steps, axes, fc.subarray([2, 3, 2]), (steps, axes, leading) =>
    runtime.scope(async () => {
      const x = s.arange(runtime, 96);
      const ranges = steps.map((step) => ({ step }));
      const view = s.transpose(s.slice(s.reshape(x, [4, 6, 4]), ranges), { axes });
      const addresses = await valuesOf(view);
      const reshaped = s.reshape(view, [...leading, -1]);
      const isView = hasStrides(addresses, reshaped.shape);
      seen.add(isView);
      s.writeRows(reshaped, s.add(reshaped, 100));
      const expected = Array.from({ length: 96 }, (_, at) =>
        isView && addresses.includes(at) ? at + 100 : at,
      );
      expect(await valuesOf(x)).toEqual(expected);
    }),
  );
  await fc.assert(property, { seed: 5, numRuns: 300 });
  expect(seen.size).toBe(2);
});
