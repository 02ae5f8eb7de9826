// Many more shapes, types and devices than the quick tests have time for.

import { expect, test } from "vitest";
import * as s from "../src/index.js";
import { compiled, drivers, generated } from "./backends.js";
import { NUMBERS } from "./element-values.js";
import { faulty } from "./faulty.js";
import {
  byPatches,
  convCase,
  dice,
  fastest,
  laidOut,
  moved,
  posing,
  seeds,
  slidingWindow,
  transposedCase,
} from "./image-cases.js";

const MINUTES = 60_000;
const own = await fastest.open();

const asGpu = ({ name, plugin }) => ({
  name: `${name}, with a GPU's kernels`,
  open: () =>
    s.createRuntime({ backends: [faulty(plugin, (real) => ({ ...real, kind: "discrete-gpu" })).plugin] }),
});
const withAvx2 = ({ open }) => ({
  name: "native with AVX2",
  open: () => open({ environment: { SAMEBIT_NATIVE_ISA: "avx2" } }),
});
const others = [
  compiled,
  ...generated.map(withAvx2),
  ...drivers,
  ...drivers.filter(({ name }) => name !== "opencl").map(asGpu),
];

test.each(NUMBERS)(
  "conv in %s has the bits of matmul on the patches",
  { timeout: 5 * MINUTES },
  async (dtype) => {
    for (const seed of seeds(dtype === "f32" ? 300 : 20)) {
      const given = convCase(own, seed + 2, dtype);
      expect(await s.digest(s.conv(...given)), `seed ${seed}`).toBe(
        await s.digest(await byPatches(...given)),
      );
    }
  },
);

test.each(others)("$name gives the same bits", { timeout: 20 * MINUTES }, async (backend) => {
  const runtime = await backend.open();
  for (const [at, seed] of seeds(24).entries()) {
    const roll = dice(seed);
    const dtype = ["f16", "i8"][at] ?? "f32";
    const [x, weights, options] = convCase(own, seed + 3, dtype);
    // Every third case has products among the subnormals.
    const shrink = (tensor) => (at % 3 === 2 ? s.multiply(tensor, 2 ** -66) : tensor);
    const { window, lengths, options: slide } = slidingWindow(roll);
    const image = laidOut(own, roll, [2, 5, ...lengths], "f32");
    const sizes = lengths.map(() => roll.between(1, 30));
    const mode = roll.oneOf("nearest", "linear", "cubic");
    const calls = [
      [s.conv, [shrink(x), shrink(weights), { ...options, bias: undefined }]],
      ...(at % 4 === 0 ? [[s.convTranspose, transposedCase(own, seed)]] : []),
      [(tensor) => s.maxPool(tensor, window, slide), [image, image, {}]],
      [(tensor) => s.averagePool(shrink(shrink(tensor)), window, slide), [image, image, {}]],
      [(tensor) => s.resize(shrink(shrink(tensor)), sizes, { mode }), [image, image, {}]],
    ];
    for (const [which, [operation, given]] of calls.entries()) {
      const got = operation(...(await moved(runtime, given)));
      expect(await s.digest(got), `call ${which} of seed ${seed}`).toBe(await s.digest(operation(...given)));
    }
  }
  await runtime.close();
});

test.each([
  [
    "small bindings",
    { kind: "cpu", serialLanes: 8 },
    { maxBindingBytes: 2 ** 13, maxWorkgroupBytes: 2 ** 20 },
  ],
  ["small bindings and short loops", { maxLoopIterations: 2500 }, { maxBindingBytes: 2 ** 12 }],
  ["little workgroup memory", { kind: "cpu", serialLanes: 4 }, { maxWorkgroupBytes: 2 ** 14 }],
])("with %s, every access is in range", { timeout: 20 * MINUTES }, async (_, changes, limits) => {
  const runtime = await posing(changes, limits);
  for (const seed of seeds(30)) {
    const given = convCase(own, seed + 4, "f32", 9);
    if (s.conv(...given).size * given[1].size > 5e6) continue;
    expect(await s.digest(s.conv(...(await moved(runtime, given)))), `seed ${seed}`).toBe(
      await s.digest(s.conv(...given)),
    );
  }
  await runtime.close();
});
