// Every backend gives the stored digests. Users keep such digests, so none may change.

import { eye, zeros } from "@samebit/core";
import { cpu } from "@samebit/cpu-reference";
import { isLong } from "@samebit/drivers";
import { opencl } from "@samebit/opencl-ffi";
import { vulkan } from "@samebit/vulkan-addon";
import { webgpu } from "@samebit/webgpu";
import { expect, test } from "vitest";
import { inv, lu, solve } from "../../src/index.js";
import { BLOCKED, digestsOf, LARGE, SMALL } from "./golden-cases.js";
import DIGESTS from "./golden-digests.json";
import { isPresent, open } from "../runtimes.js";
import { runtime as fastest } from "./shared.js";

const ALL = { ...SMALL, ...BLOCKED, ...LARGE };
const only = (...names) => Object.fromEntries(names.map((name) => [name, ALL[name]]));

// Drivers are slow to compile, so only `pnpm test:long` gives them every case. These few run all the kernels.
const FEW = only("cholesky blocked", "qr small", "solve small");

const RUNS = [
  { name: "cpu", plugin: cpu(), f32: { ...SMALL, ...BLOCKED }, f64: FEW },
  { name: "vulkan", plugin: vulkan(), f32: FEW, f64: {} },
  { name: "webgpu", plugin: webgpu(), f32: FEW, f64: {} },
  { name: "opencl", plugin: opencl(), f32: {}, f64: only("cholesky small", "solve small") },
];

async function expectGolden(runtime, dtype, cases) {
  const isRun = ([key]) => Object.keys(cases).some((name) => key.startsWith(`${name} ${dtype}`));
  expect(await digestsOf(runtime, dtype, cases)).toEqual(
    Object.fromEntries(Object.entries(DIGESTS).filter(isRun)),
  );
}

test("the fastest device gives every digest", async () => {
  for (const dtype of ["f32", "f64"]) await expectGolden(fastest, dtype, ALL);
});

for (const { name, plugin, ...cases } of RUNS) {
  test.runIf(await isPresent(plugin))(`${name} gives the digests`, { timeout: 600_000 }, async () => {
    const runtime = await open([plugin]);
    for (const dtype of runtime.device.capabilities.f64 ? ["f32", "f64"] : ["f32"])
      await expectGolden(runtime, dtype, isLong ? ALL : cases[dtype]);
  });
}

test("the checking device finds no race, and no index out of range", async () => {
  await expectGolden(await open([cpu({ checking: true })]), "f32", {
    ...SMALL,
    ...BLOCKED,
    ...only("qr tall"),
  });
});

/** A processor that has a GPU's workgroups, small bindings and a bound on loops. */
function limited(limits, maxLoopIterations) {
  const plugin = cpu();
  async function probe(context) {
    const found = await plugin.probe(context);
    const adapters = found.adapters.map(({ capabilities, ...adapter }, at) => ({
      ...adapter,
      open: (options) => found.adapters[at].open(options),
      capabilities: {
        ...capabilities,
        serialLanes: undefined,
        maxLoopIterations,
        limits: { ...capabilities.limits, ...limits },
      },
    }));
    return { ...found, adapters };
  }
  return { ...plugin, probe };
}

test("a device's limits cut the work up and change no bit, or are refused by name", async () => {
  const runtime = await open([limited({ maxBindingBytes: 32_768, maxWorkgroupInvocations: 48 }, 10_000)]);
  await expectGolden(runtime, "f32", only("qr blocked"));
  const batch = { batch: ({ random }) => solve(random(41, 21, 21), random(41, 21, 2)) };
  expect(await digestsOf(runtime, "f32", batch)).toEqual(await digestsOf(fastest, "f32", batch));
  expect(() => inv(eye(runtime, 100))).toThrow(
    "a matrix takes 40000 bytes, and a kernel on cpu sees at most 32768",
  );
  expect(() => lu(zeros(runtime, [100_000, 1]))).toThrow(
    "cpu ends a kernel's loops too early for a matrix of 100000 rows",
  );
});

test("every digest has a case", () => {
  const names = Object.keys(DIGESTS).map((key) => key.replace(/ f(32|64).*/, ""));
  expect(new Set(names)).toEqual(new Set(Object.keys(ALL)));
});
