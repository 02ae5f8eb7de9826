// Products of u8 and i8, against sums that the host makes one by one.

import { describe, expect, test } from "vitest";
import { add, broadcastTo, cast, compile, matmul, multiply, slice, transpose } from "../src/index.js";
import { isLong } from "@samebit/drivers";
import { backends, checking, compiled, generated } from "./backends.js";

const ARRAYS = { u8: Uint8Array, i8: Int8Array };
const OTHER = { u8: "i8", i8: "u8" };

function bytes(runtime, dtype, shape, seed = 0) {
  const length = shape.reduce((count, size) => count * size, 1);
  const values = ARRAYS[dtype].from(
    { length },
    (_, at) => Math.imul(at + seed, at * 0x9e3779b1 + 12345) >>> 24,
  );
  return runtime.tensor(values, shape, { dtype });
}

/** The operands are matrices, or batches of the same shape. */
async function exactProduct(a, b) {
  const [[m, k], n] = [a.shape.slice(-2), b.shape.at(-1)];
  const batches = a.shape.slice(0, -2).reduce((count, size) => count * size, 1);
  const [left, right] = [await a.read(), await b.read()];
  return Int32Array.from({ length: batches * m * n }, (_, at) => {
    const [row, first] = [Math.floor(at / n), Math.floor(at / (m * n)) * k * n + (at % n)];
    let sum = 0;
    for (let inner = 0; inner < k; inner++) sum += left[row * k + inner] * right[first + inner * n];
    return sum;
  });
}

const LAYOUTS = {
  dense: bytes,
  transposed: (runtime, dtype, shape, seed) => transpose(bytes(runtime, dtype, shape.toReversed(), seed)),
  shifted: (runtime, dtype, shape, seed) =>
    slice(bytes(runtime, dtype, shape.with(-1, shape.at(-1) + 1), seed), { axis: -1, start: 1 }),
  reversed: (runtime, dtype, shape, seed) =>
    slice(bytes(runtime, dtype, shape, seed), { axis: -1, step: -1 }),
  repeated: (runtime, dtype, shape, seed) =>
    broadcastTo(bytes(runtime, dtype, shape.with(0, 1), seed), shape),
};

const COMMON = [
  ["u8", [13, 40], "dense", [40, 37], "dense"],
  ["i8", [6, 27], "transposed", [27, 5], "transposed"],
];
const OTHERS = [
  ["u8", [1, 2100], "dense", [2100, 70], "dense"],
  ["u8", [3, 72], "dense", [72, 33], "transposed"],
  ["u8", [9, 24], "shifted", [24, 1], "shifted"],
  ["i8", [9, 4], "reversed", [4, 19], "reversed"],
  ["u8", [2, 7, 10], "repeated", [2, 10, 9], "dense"],
  ["u8", [2, 7, 12], "dense", [2, 12, 9], "repeated"],
  ["u8", [5, 12], "repeated", [12, 9], "repeated"],
  ["u8", [5, 1], "dense", [1, 3], "dense"],
  ["u8", [5, 0], "dense", [0, 3], "dense"],
  ["u8", [0, 7], "dense", [7, 3], "dense"],
];

describe.each(backends)("$name", (backend) => {
  const cases = isLong || [checking, ...generated].includes(backend) ? [...COMMON, ...OTHERS] : COMMON;
  let opened;
  test.each(cases)("%s %j, %s, by %j, %s", async (dtype, left, leftLayout, right, rightLayout) => {
    const runtime = await (opened ??= backend.open());
    const a = LAYOUTS[leftLayout](runtime, dtype, left, 1);
    const b = LAYOUTS[rightLayout](runtime, OTHER[dtype], right, 2);
    const product = matmul(a, b);
    expect(product.dtype).toBe("i32");
    expect(await product.read()).toEqual(await exactProduct(a, b));
  });
});

describe.each([
  ["cpu", compiled, {}],
  ...generated.flatMap((backend) => [
    ["native", backend, {}],
    ["native without VNNI", backend, { SAMEBIT_NATIVE_ISA: "avx2" }],
  ]),
])("%s", (name, backend, environment) => {
  test("the largest products do not saturate", async () => {
    const runtime = await backend.open({ environment });
    const a = runtime.tensor(new Uint8Array(8 * 64).fill(255), [8, 64], { dtype: "u8" });
    const b = runtime.tensor(
      Int8Array.from({ length: 64 * 32 }, (_, at) => (at % 2 ? 127 : -128)),
      [64, 32],
    );
    expect(new Set(await matmul(a, b).read())).toEqual(new Set([64 * 255 * 127, 64 * 255 * -128]));
  });

  test.each(isLong || name === "native" ? ["dense", "transposed"] : ["dense"])(
    "%s weights are held once, as panels, and are rebuilt from those",
    async (layout) => {
      const runtime = await backend.open({ environment });
      const w = LAYOUTS[layout](runtime, "i8", [2100, 45]);
      const original = await w.read();
      const copy = runtime.tensor(original, w.shape);
      const layer = compile((x) => matmul(x, w));
      for (const rows of [20, 1, 7]) {
        const x = bytes(runtime, "u8", [rows, 2100], rows);
        expect(await layer(x).read()).toEqual(await exactProduct(x, copy));
        expect(w.memory.storage.buffer).toBeUndefined();
        expect(w.memory.storage.panels.workspace.sizeBytes).toBeLessThanOrEqual(2100 * 64);
      }
      expect(await w.read()).toEqual(original);
    },
  );
});

test("scaling and a bias run inside the product", async () => {
  const runtime = await compiled.open();
  const [a, b] = [bytes(runtime, "u8", [8, 16]), bytes(runtime, "i8", [16, 8])];
  const c = runtime.tensor(new Int32Array(8).fill(5), [8]);
  const sums = await exactProduct(a, b);
  const before = runtime.statistics().launchesIssued;
  const y = await runtime.scope(() => add(multiply(cast(matmul(a, b, { c }), "f32"), 0.5), 1)).read();
  expect(runtime.statistics().launchesIssued - before).toBe(1);
  expect(y).toEqual(Float32Array.from(sums, (sum) => (sum + 5) / 2 + 1));
});

test("a computed operand is stored first", async () => {
  const runtime = await checking.open();
  const [a, b] = [bytes(runtime, "i8", [3, 8]), bytes(runtime, "i8", [8, 2])];
  const product = runtime.scope(() => matmul(cast(a, "u8"), b));
  expect(await product.read()).toEqual(await exactProduct(cast(a, "u8"), b));
  expect(() => matmul(cast(a, "u8"), b, { outputType: "u32" })).toThrow(
    "a product of u8 and i8 cannot be given as u32",
  );
  expect(() => matmul(cast(a, "u8"), b, { matrixUnits: true })).toThrow("no matrix units for u8 with i8");
});
