// Every backend gives the stored digests. Users keep such digests, so none may change.

import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { isLong } from "@samebit/drivers";
import { opencl } from "@samebit/opencl-ffi";
import { vulkan } from "@samebit/vulkan-addon";
import { webgpu } from "@samebit/webgpu";
import { expect, test } from "vitest";
import { BLOCKED, digestsOf, LARGE, SMALL } from "./golden-cases.js";
import DIGESTS from "./golden-digests.json";
import { isPresent, open } from "./runtimes.js";

const ALL = { ...SMALL, ...BLOCKED, ...LARGE };
const only = (...names) => Object.fromEntries(names.map((name) => [name, ALL[name]]));

// Drivers are slow to compile, and OpenCL's the slowest. These cases run each of this package's kernels.
const FEW = only("cholesky blocked", "qr small", "solve small");

const RUNS = [
  { name: "native", plugin: native(), f32: ALL, f64: ALL },
  { name: "cpu", plugin: cpu(), f32: ALL, f64: ALL },
  { name: "vulkan", plugin: vulkan(), f32: { ...SMALL, ...BLOCKED }, f64: FEW },
  { name: "webgpu", plugin: webgpu(), f32: FEW, f64: {} },
  { name: "opencl", plugin: opencl(), f32: {}, f64: only("cholesky small", "qr small", "solve small") },
];

async function expectGolden(runtime, dtype, cases) {
  const isRun = ([key]) => Object.keys(cases).some((name) => key.startsWith(`${name} ${dtype}`));
  expect(await digestsOf(runtime, dtype, cases)).toEqual(
    Object.fromEntries(Object.entries(DIGESTS).filter(isRun)),
  );
}

for (const { name, plugin, ...cases } of RUNS) {
  test.runIf(await isPresent(plugin))(name, { timeout: 600_000 }, async () => {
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

test("every digest has a case", () => {
  const names = Object.keys(DIGESTS).map((key) => key.replace(/ f(32|64).*/, ""));
  expect(new Set(names)).toEqual(new Set(Object.keys(ALL)));
});
