// An index out of range is a failure of the result, wherever the index came from.

import { describe, expect, test } from "vitest";
import {
  add,
  arange,
  argmax,
  exp,
  gather,
  matmul,
  multiply,
  SamebitError,
  sum,
  zeros,
} from "../src/index.js";
import { backends, compiled } from "./backends.js";
import { upload, valuesOf } from "./element-values.js";

const outOfRange = (index, length) => ({
  name: "SamebitError",
  code: "out-of-range",
  message: `gather failed: index ${index} is out of range for an axis of length ${length}`,
});

describe.each(backends)("$name", (backend) => {
  test("the error names the index and the length, reaches what follows, and leaves the runtime usable", async () => {
    const runtime = await backend.open();
    const table = upload(runtime, "f32", [10, 20, 30]);
    const picking = (...indices) => gather(table, upload(runtime, "i32", indices));
    for (const index of [3, -4, 2 ** 31 - 1, -(2 ** 31)]) {
      const [good, bad] = [picking(2, -3, 0), picking(2, index, -3)];
      const loss = sum(bad);
      await expect(loss.read()).rejects.toMatchObject(outOfRange(index, 3));
      await expect(bad.read()).rejects.toBeInstanceOf(SamebitError);
      await expect(add(loss, 1).read()).rejects.toMatchObject(outOfRange(index, 3));
      expect(await valuesOf(good)).toEqual([30, 10, 10]);
      await runtime.finish();
    }
  });

  test("indices that the device computed are checked, however many", async () => {
    const runtime = await backend.open();
    const table = arange(runtime, 20_000);
    await expect(gather(table, add(table, 1)).read()).rejects.toMatchObject(outOfRange(20_000, 20_000));
    expect((await gather(table, multiply(table, -1)).read())[1]).toBe(19_999);
    gather(zeros(runtime, [5]), argmax(table)).dispose();
    await expect(runtime.finish()).rejects.toMatchObject(outOfRange(19_999, 5));
  });
});

test.each([{}, { SAMEBIT_EAGER: "1" }, { SAMEBIT_BATCH: "1" }, { SAMEBIT_BATCH: "2" }])(
  "under %o each gather has its own verdict, and holds no memory afterwards",
  async (environment) => {
    const runtime = await compiled.open({ environment });
    const table = arange(runtime, 4);
    await runtime.finish();
    const { usedBytes } = runtime.statistics();
    const outcomes = await runtime.scope(async () => {
      const reads = [0, 1, 0, 2].map((shift) => gather(table, add(table, shift))).map(valuesOf);
      return (await Promise.allSettled(reads)).map(({ value, reason }) => value ?? reason.message);
    });
    expect(outcomes).toEqual([
      [0, 1, 2, 3],
      outOfRange(4, 4).message,
      [0, 1, 2, 3],
      outOfRange(5, 4).message,
    ]);
    expect(runtime.statistics().usedBytes).toBe(usedBytes);
  },
);

test("an empty table is checked too", async () => {
  const runtime = await compiled.open();
  const one = upload(runtime, "i32", [1]);
  await expect(gather(zeros(runtime, [0, 2]), one).read()).rejects.toMatchObject(outOfRange(1, 0));
  await expect(gather(zeros(runtime, [1, 0]), one).read()).rejects.toMatchObject(outOfRange(1, 1));
  expect(await valuesOf(gather(zeros(runtime, [2, 0]), one))).toEqual([]);
});

test.each([false, true])(
  "a result that is only fused with a failed one stays good (known: %s)",
  async (known) => {
    const runtime = await compiled.open();
    const x = upload(runtime, "f32", [1, 2, 3, 4], [2, 2]);
    const bad = gather(x, upload(runtime, "i32", [0, 2]));
    const worse = exp(bad);
    if (known) await expect(worse.read()).rejects.toMatchObject(outOfRange(2, 2));
    const product = matmul(x, x);
    const total = add(product, known ? exp(worse) : bad);

    await expect(total.read()).rejects.toMatchObject(outOfRange(2, 2));
    expect(await valuesOf(product)).toEqual([7, 10, 15, 22]);
  },
);
