// A saved pipeline stands only for the program and the code that it was made from.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, expect, test } from "vitest";
import { digestModules } from "../src/devices/code-identity.js";

const root = mkdtempSync(join(tmpdir(), "saved-pipelines-"));
afterAll(() => rmSync(root, { recursive: true }));

test("the digest follows every module's contents, and there is none once one has changed under the process", () => {
  const folder = join(root, "code");
  mkdirSync(join(folder, "inner"), { recursive: true });
  const digestWith = (last: string, startMs = Infinity) => {
    writeFileSync(join(folder, "inner/long.js"), " ".repeat(100_000) + last);
    return digestModules([folder], startMs);
  };
  expect(digestWith("1")).toMatch(/^\w{64}$/);
  expect(digestWith("1")).toBe(digestWith("1"));
  expect(digestWith("1")).not.toBe(digestWith("2"));
  expect(digestWith("1", Date.now())).toBeUndefined();
});

/** Runs a product, and a kernel of its own with a `relu` after it. It names the kernels that were built to be saved. */
const PROGRAM = `
  import { createRuntime, defineKernel, launch, matmul, relu, zeros } from "@samebit/core";
  import { native } from "@samebit/cpu-native";
  const { factor = 2, subnormals, breaksRestore } = JSON.parse(process.argv[1]);
  const [plugin, built] = [native(), []];
  async function probe(context) {
    const [adapter] = (await plugin.probe(context)).adapters;
    async function open(options) {
      const device = await adapter.open(options);
      const { compile } = device.saver;
      device.saver.compile = (kernel, options) => (built.push(kernel.name), compile(kernel, options));
      if (breaksRestore) device.saver.restore = () => JSON.parse("");
      return device;
    }
    return { available: true, adapters: [{ ...adapter, open }] };
  }
  const runtime = await createRuntime({ backends: [{ ...plugin, probe }], subnormals });
  const x = runtime.tensor([[1, 2], [3, 4]]);
  const values = [...(await matmul(x, x).read())];
  const parameters = { x: { input: "f32" }, y: { output: "f32" } };
  const scale = defineKernel({ name: "scale", workgroupSize: 4, parameters }, (k, { x, y }) => {
    y.store(k.globalId.x, x.load(k.globalId.x).mul(factor));
  });
  const y = zeros(runtime, [2, 2]);
  launch(scale, { x, y }, { invocations: 4 });
  values.push(...(await relu(y).read()));
  await runtime.close();
  console.log(JSON.stringify({ values, builds: built.length > 0 }));
`;

function run(options: object): unknown {
  const env = { ...process.env, SAMEBIT_CACHE_DIR: join(root, "cache") };
  const given = ["--input-type=module", "--eval", PROGRAM, JSON.stringify(options)];
  return JSON.parse(execFileSync(process.execPath, given, { env, encoding: "utf8" }));
}

test.runIf(process.arch === "x64")("a later process builds only what may differ", async () => {
  // Nothing is saved by modules that were written in the last two seconds.
  await setTimeout(Math.max(0, 2100 - performance.now()));
  const values = [7, 10, 15, 22, 2, 4, 6, 8];
  expect(run({})).toEqual({ values, builds: true });
  expect(run({ factor: 3 })).toEqual({ values: [7, 10, 15, 22, 3, 6, 9, 12], builds: false });
  expect(run({ subnormals: "device" })).toEqual({ values, builds: true });
  expect(run({ breaksRestore: true })).toEqual({ values, builds: true });
});
