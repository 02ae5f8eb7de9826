import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createRuntime, digest, listDevices, randomNormal, slice, type Runtime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { available, isLong } from "@samebit/drivers";
import { opencl } from "@samebit/opencl-ffi";
import { vulkan } from "@samebit/vulkan-addon";
import { webgpu } from "@samebit/webgpu";
import { afterAll, expect, test } from "vitest";
import { conjugateGradients } from "../src/conjugate-gradients.js";
import { EmbeddingIndex } from "../src/search.js";
import { randomWeights, transformerBlock } from "../src/transformer.js";

const backends = [cpu(), native(), vulkan(), ...(isLong ? [opencl()] : []), webgpu()];
const runtimes: Runtime[] = [];
for (const { backend, absent } of await listDevices({ backends })) {
  if (available(backend, !absent, absent?.remedy))
    runtimes.push(await createRuntime({ backends, device: backend }));
}
afterAll(() => Promise.all(runtimes.map((runtime) => runtime.close())));

const isProcessor = ({ device }) => ["native", "cpu"].includes(device.id);
const wave = (count, phase = 0) => Array.from({ length: count }, (_, at) => Math.sin(phase + at * at));
const rowsOf = (values, width) =>
  Array.from({ length: values.length / width }, (_, row) => values.slice(row * width, (row + 1) * width));
const dot = (a, b) => a.reduce((total, value, at) => total + value * b[at], 0);

async function expectOneDigest(devices, work) {
  const digests = await Promise.all(devices.map(async (runtime) => digest(await work(runtime))));
  expect(new Set(digests).size).toBe(1);
}

test("embedding search finds the rows that the host finds", async () => {
  const [width, corpus, query] = [48, wave(48 * 900), wave(48, 0.5)];
  const similarities = rowsOf(corpus, width).map((row) => dot(row, query) / Math.sqrt(dot(row, row)));
  const best = [...similarities.keys()].sort((a, b) => similarities[b] - similarities[a]).slice(0, 5);
  await expectOneDigest(runtimes, async (runtime) => {
    const index = new EmbeddingIndex(runtime, 1000, width);
    for (const half of rowsOf(corpus, width * 450))
      index.add(runtime.tensor(Float32Array.from(half), [450, width]));
    const { values, indices } = index.search(runtime.tensor(Float32Array.from(query), [1, width]), 5);
    expect([...(await indices.read())]).toEqual(best);
    return values;
  });
});

test("conjugate gradients solves the system in f64, and WebGPU refuses", async () => {
  const size = 40;
  const factor = rowsOf(wave(size * size), size);
  const a = factor.map((left, row) =>
    factor.map((right, column) => dot(left, right) + (row === column ? 4 : 0)),
  );
  const solution = wave(size, 2);
  const upload = (runtime) => [
    runtime.tensor(Float64Array.from(a.flat()), [size, size]),
    runtime.tensor(Float64Array.from(a, (row) => dot(row, solution))),
  ];
  const isWebgpu = ({ device }) => device.backend === "webgpu";
  for (const runtime of runtimes.filter(isWebgpu)) expect(() => upload(runtime)).toThrow("has no f64");
  await expectOneDigest(
    runtimes.filter((runtime) => !isWebgpu(runtime)),
    async (runtime) => {
      const { x } = await conjugateGradients(...upload(runtime));
      expect(Math.max(...(await x.read()).map((value, at) => Math.abs(value - solution[at])))).toBeLessThan(
        1e-10,
      );
      return x;
    },
  );
});

test("a transformer block gives a token the same bits alone and in a batch", async () => {
  await expectOneDigest(runtimes, async (runtime) => {
    const weights = randomWeights(runtime, { width: 32, heads: 4, seed: 1 });
    const x = randomNormal(runtime, [3, 6, 32], { seed: 7 });
    const batch = transformerBlock(x, weights);
    // A second set of shapes would double the drivers' compiling.
    if (!isProcessor(runtime)) return batch;
    const token = [
      { axis: 0, start: 1, end: 2 },
      { axis: 1, end: 1 },
    ];
    const alone = await transformerBlock(slice(x, token), weights).read();
    expect(alone).toEqual(await slice(batch, token).read());
    expect(alone.every(Number.isFinite) && new Set(alone).size).toBe(32);
    return batch;
  });
});

test.each(runtimes.filter(isProcessor).map(({ device }) => device.id))(
  "the digits sample runs on %s with no driver, and says why the other backends are absent",
  async (id) => {
    const env = { ...process.env, VK_DRIVER_FILES: "/absent.json", OCL_ICD_VENDORS: "/absent" };
    if (id === "cpu") env.SAMEBIT_DISABLE_BACKENDS = "native";
    const { stdout, stderr } = await promisify(execFile)(process.execPath, ["dist/digits.js"], { env });
    expect(stdout.trimEnd().split("\n")).toEqual([
      expect.stringMatching(`^device +${id} `),
      expect.stringMatching(/^accuracy +9[4-9]\.\d\d% /),
      expect.stringMatching(/^speed +[\d.]+ GFLOP\/s$/),
      "digest    sb1:97f8df5927c1a3e9bcb47c8558c1f250b90271696390973f82db4ba9864b26f4",
    ]);
    for (const name of ["vulkan", "opencl", "webgpu"]) expect(stderr).toContain(`${name} is absent`);
  },
);
