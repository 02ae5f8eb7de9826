// The oracle's bits on every backend, at edge values and at sizes past the drivers' limits.

import { describe, expect, test } from "vitest";
import { argmax, broadcastTo, cast, softmax, sum, topK } from "../src/index.js";
import { check, checkTopK, draw, expectBits, type Values } from "./axis-checks.js";
import { backends, checking, drivers } from "./backends.js";

const LEAST = -3.4028235e38;
const COLUMNS = 44;

const among =
  (choices: number[]): Values =>
  (_, random) =>
    choices[Math.floor(random() * choices.length)] ?? 0;
const byRow =
  (rows: Values[]): Values =>
  (at, random) =>
    rows[Math.floor(at / COLUMNS)]?.(at % COLUMNS, random) ?? 0;

const normalRows: Values[] = [
  (_, random) => random() * 20 - 10,
  (at, random) => (at % 7 === 5 ? NaN : random()),
  (at, random) => (at === 43 ? Infinity : random()),
  among([-Infinity, 1, 2]),
  among([-Infinity, Infinity]),
  among([-Infinity]),
  among([LEAST]),
  among([LEAST, -LEAST, 1]),
  among([0, -0]),
  among([-0]),
];
const edges = { shape: [normalRows.length, COLUMNS], axis: 1, values: byRow(normalRows) };

const tinyRows = [...normalRows, among([1e-45, -1e-45, 3e-45, 0]), among([1e-39, 2e-39, -3e-39, 1.2e-38])];
const tiny = { shape: [tinyRows.length, COLUMNS], axis: 1, values: byRow(tinyRows) };

describe.each(backends)("$name", async (backend) => {
  const runtime = await backend.open();

  test("sums and norms at edge values", async () => {
    for (const name of ["sum", "mean", "logSoftmax", "layerNorm", "rmsNorm"] as const)
      await check(runtime, name, edges);
  });

  test("comparisons see subnormals, even where the device flushes them", async () => {
    for (const name of ["max", "min", "argmax", "argmin"] as const) await check(runtime, name, tiny);
    for (const k of [3, COLUMNS]) await checkTopK(runtime, k, tiny);
  });

  test("softmax at edge values, and with subnormal weights", async () => {
    await check(runtime, "softmax", edges);
    await check(runtime, "softmax", {
      shape: [2, COLUMNS],
      axis: 1,
      values: (at) => (at % COLUMNS < 3 ? 0 : -80 - (at % 27)),
    });
    expect([...(await softmax(runtime.tensor(Float32Array.of(LEAST, LEAST))).read())]).toEqual([0.5, 0.5]);
  });

  test("long, odd and outer axes", async () => {
    await check(runtime, "softmax", { shape: [2, 8301], axis: 1 });
    await check(runtime, "sum", { shape: [300, 84], axis: 0 });
    // Too many lines for the kernel that serves every length.
    await check(runtime, "layerNorm", { shape: [66, 36], axis: 1 });
    await checkTopK(runtime, 10, { shape: [2, 1001], axis: 1 });
  });

  test("narrow types", async () => {
    await check(runtime, "softmax", { shape: [3, 37], axis: 1, dtype: "f16" });
    await check(runtime, "sum", { shape: [3, 37], axis: 1, dtype: "i8" });
  });

  test.runIf(runtime.device.capabilities.f64)("f64", async () => {
    await check(runtime, "softmax", { ...edges, dtype: "f64" });
    await checkTopK(runtime, 5, { ...edges, dtype: "f64" });
  });

  test.skipIf(backend === checking)("softmax of 65,537 rows of two", async () => {
    await check(runtime, "softmax", { shape: [65537, 2], axis: 1 });
  });

  test.skipIf(runtime.device.arithmetic.subnormals)("subnormals are kept", async () => {
    for (const name of ["sum", "softmax"] as const) await check(runtime, name, tiny);
  });
});

test.each(drivers.filter(({ name }) => name === "vulkan"))(
  "$name reduces a tensor past its binding limit",
  async (backend) => {
    const runtime = await backend.open({ environment: { SAMEBIT_MIN_SPEC: "1" } });
    const [rows, columns] = [4097, 8192];
    const row = draw(runtime, "i8", [columns], (at) => Number(at % 1000 === 999));
    const x = cast(broadcastTo(row, [rows, columns]), "f32");
    expect(x.size * 4).toBeGreaterThan(runtime.device.capabilities.limits.maxBindingBytes);
    await expectBits(sum(x), [rows * 8], "the sum");
    await expectBits(argmax(x), [999], "the first one");
    await expectBits(
      sum(x, { axis: 0 }),
      Array.from(await row.read(), (one) => one * rows),
      "the columns' sums",
    );
    await expectBits(topK(x, 1).indices, Array<number>(rows).fill(999), "each row's first one");
  },
);
