// The reductions, scans and sorts have one digest on every backend, through each of their kernels.

import { describe, expect, test } from "vitest";
import * as s from "../src/index.js";
import type { Runtime, Tensor } from "../src/index.js";
import { draw, host, type Values } from "./axis-checks.js";
import { scanOf } from "./axis-oracle.js";
import { drivers, generated } from "./backends.js";

const EDGES = [NaN, Infinity, -Infinity, 0, -0, 1e-45, -1e-40, 5e-324, 3e38, 1e300];
/** Mostly one size in each run of a hundred, from subnormal to huge. */
const varied: Values = (at, random) =>
  random() < 0.002
    ? (EDGES[Math.floor(random() * EDGES.length)] ?? 0)
    : (random() - 0.5) * 2 ** (((Math.floor(at / 100) * 37) % 270) - 150);

const usual = (runtime: Runtime, ...shape: number[]) => draw(runtime, "f32", shape);
const edgy = (runtime: Runtime, ...shape: number[]) => draw(runtime, "f32", shape, varied);
const wide = (runtime: Runtime, ...shape: number[]) => draw(runtime, "f64", shape, varied);

const CASES: Record<string, (runtime: Runtime) => Tensor> = {
  "variance of many rows": (runtime) => s.variance(edgy(runtime, 90, 100), 1),
  "variance of long columns": (runtime) => s.variance(usual(runtime, 8300, 68), 0),
  "std of a batch norm's axes": (runtime) => s.std(draw(runtime, "bf16", [6, 5, 7, 7]), [0, 2, 3]),
  "norm of many rows": (runtime) => s.norm(edgy(runtime, 90, 100), { axis: 1 }),
  "norm f64 of columns": (runtime) => s.norm(s.transpose(wide(runtime, 70, 100)).add(0), { axis: 0 }),
  "norm of order 3": (runtime) => s.norm(edgy(runtime, 30, 100), 3, { axis: 1 }),
  "logSumExp of many rows": (runtime) => s.logSumExp(edgy(runtime, 90, 100), 1),
  "logSumExp with subnormal terms": (runtime) =>
    s.logSumExp(
      draw(runtime, "f32", [30, 40], (at) => (at % 40 === 0 ? 0 : -88 - at / 70)),
      1,
    ),
  "logSumExp f64 of a long line": (runtime) => s.logSumExp(draw(runtime, "f64", [9000])),
  "prod into the subnormals": (runtime) =>
    s.prod(
      draw(runtime, "f32", [9, 100], (_, random) => 0.3 + random() / 6),
      1,
    ),
  "any of bool columns": (runtime) => s.any(draw(runtime, "bool", [3, 77]), 0),
  "cumsum of rows": (runtime) => s.cumsum(edgy(runtime, 90, 100), 1),
  "cumsum f16 of odd rows, reversed": (runtime) =>
    s.cumsum(draw(runtime, "f16", [3, 301]), 1, { reverse: true }),
  "cumsum f64 of long columns": (runtime) => s.cumsum(draw(runtime, "f64", [8300, 11]), 0),
  "cumsum of very many lines": (runtime) => s.cumsum(s.randomUniform(runtime, [130, 66000], { seed: 1 }), 0),
  "sort of bytes": (runtime) => s.sort(draw(runtime, "i8", [7, 13]), 0),
  "sort f64": (runtime) => s.sort(wide(runtime, 3, 1001)),
  "argsort of a long line, descending": (runtime) => s.argsort(edgy(runtime, 150_001), { descending: true }),
  "einsum f16": (runtime) =>
    s.einsum(
      "ij,jk,ik->i",
      [
        [5, 9],
        [9, 7],
        [5, 7],
      ].map((shape) => draw(runtime, "f16", shape)),
    ),
};

describe.each([...generated, ...drivers])("$name", async (backend) => {
  const runtime = await backend.open();
  const names = Object.keys(CASES).filter((name) => runtime.device.capabilities.f64 || !name.includes("f64"));
  test.each(names)("%s", async (name) => {
    const digestOn = (device: Runtime) => s.digest(device.scope(() => CASES[name]?.(device) as Tensor));
    expect(await digestOn(runtime)).toBe(await digestOn(host));
  });
});

describe.each([...generated, ...drivers.filter(({ name }) => name === "vulkan")])("$name", (backend) => {
  test("a running sum through every level of its order, and past a binding of 128 MiB", async () => {
    const runtime = await backend.open({ environment: { SAMEBIT_MIN_SPEC: "1" } });
    const line = (device: Runtime) => s.randomUniform(device, [2 ** 25 + 9001], { seed: 2 });
    const [x, sums] = [line(runtime), s.cumsum(line(runtime))];
    expect(await s.digest(sums)).toBe(await s.digest(s.cumsum(line(host))));
    const end = 2 ** 22 + 9001;
    const expected = scanOf(Array.from(await s.slice(x, { end }).read()), (a, b) => Math.fround(a + b), 0);
    expect((await s.slice(sums, { end }).read()).findIndex((sum, at) => sum !== expected[at])).toBe(-1);
  });
});
