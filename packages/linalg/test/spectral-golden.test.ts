// Every backend gives the stored digests. Users keep such digests, so none may change.

import { digest } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { isLong } from "@samebit/drivers";
import { opencl } from "@samebit/opencl-ffi";
import { vulkan } from "@samebit/vulkan-addon";
import { webgpu } from "@samebit/webgpu";
import { expect, test } from "vitest";
import { eigh, eigvalsh, lstsq, pinv, svd, svdvals } from "../src/index.js";
import { isPresent, open } from "./runtimes.js";
import DIGESTS from "./spectral-digests.json";

const noise = (i, j) => (Math.imul(i * 7919 + j + 1, i + j * 104729 + 13) >>> 8) / 0x1000000 - 0.5;
const HALVES = [1];
while (HALVES.at(-1) > 0) HALVES.push(HALVES.at(-1) / 2);

/** Dense; clustered and banded, which deflates; of rank two; and graded down through the subnormals. */
const KINDS = [
  noise,
  (i, j) =>
    i === j ? Math.abs((i % 11) - 5) : Number(Math.abs(i - j) === 1) * (Math.max(i, j) % 11 ? 1 : 1e-5),
  (i, j) => 1 + i * j,
  (i, j, dtype) => noise(i, j) * (HALVES[(i + j) * (dtype === "f64" ? 16 : 2)] ?? 0),
];

/** Each takes a function that makes a batch, with a matrix of each kind. */
const CASES = {
  eigvalsh: (make) => eigvalsh(make(37, 37)),
  svdvals: (make) => svdvals(make(37, 37)),
  eigh: (make) => eigh(make(37, 37)),
  svd: (make) => svd(make(37, 37)),
  "svd tall": (make) => svd(make(45, 37)),
  "lstsq tall": (make) => lstsq(make(45, 37), make(45, 37)),
  "lstsq wide": (make) => lstsq(make(37, 45), make(37, 37)),
  pinv: (make) => pinv(make(45, 37)),
  "eigh large": (make) => eigh(make(150, 150)),
  "svd large": (make) => svd(make(150, 150)),
};

const ALL = Object.keys(CASES);

// Drivers are slow to compile, so only the long tests give them every case, or open OpenCL's, which is the slowest.
const RUNS = [
  { name: "native", plugin: native(), f32: ALL, f64: ALL },
  { name: "cpu", plugin: cpu(), f32: ALL, f64: [] },
  { name: "vulkan", plugin: vulkan(), f32: [], f64: ["eigh", "svd tall", "lstsq tall"] },
  { name: "webgpu", plugin: webgpu(), f32: ["eigh", "svd"], f64: [] },
  ...(isLong ? [{ name: "opencl", plugin: opencl() }] : []),
];

async function digestsOf(runtime, dtype, name) {
  const make = (rows, columns) => {
    const elements = (kind) =>
      Array.from({ length: rows * columns }, (_, at) => kind(Math.floor(at / columns), at % columns, dtype));
    return runtime.tensor(KINDS.flatMap(elements), [KINDS.length, rows, columns], { dtype });
  };
  const result = runtime.scope(() => CASES[name](make));
  return Promise.all((result.dtype ? [result] : Object.values(result)).map((tensor) => digest(tensor)));
}

for (const { name, plugin, ...cases } of RUNS) {
  test.runIf(await isPresent(plugin))(name, { timeout: 600_000 }, async () => {
    const runtime = await open([plugin]);
    for (const dtype of runtime.device.capabilities.f64 ? ["f32", "f64"] : ["f32"]) {
      for (const one of isLong ? ALL : cases[dtype])
        expect(await digestsOf(runtime, dtype, one), `${one} ${dtype}`).toEqual(DIGESTS[`${one} ${dtype}`]);
    }
  });
}
