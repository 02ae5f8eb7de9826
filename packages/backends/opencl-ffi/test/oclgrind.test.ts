// Oclgrind simulates a GPU, so it gets the library's kernels with workgroup memory and barriers.

import { existsSync } from "node:fs";
import { available } from "@samebit/drivers";
import { runExample } from "@samebit/vitest-config/docs";
import { describe, expect, test } from "vitest";

const simulator = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";

const env = {
  OCL_ICD_VENDORS: simulator,
  OCLGRIND_CHECK_API: "1",
  OCLGRIND_DATA_RACES: "1",
  OCLGRIND_UNINITIALIZED: "1",
  // Oclgrind 21.10 cannot check the `freeze` instructions that its own optimiser makes.
  OCLGRIND_BUILD_OPTIONS: "-cl-opt-disable",
  SAMEBIT_DISK_CACHE: "0",
  // Whether a wait for the compiler is reported depends on the machine's load.
  SAMEBIT_LOG_LEVEL: "error",
};

const run = (backend, program, variables = {}) =>
  runExample(
    `import * as s from "@samebit/core";
    import { cpu } from "@samebit/cpu-reference";
    import { opencl } from "@samebit/opencl-ffi";
    const runtime = await s.createRuntime({ backends: [${backend}()] });
    const random = (shape, dtype = "f32") => s.cast(s.randomUniform(runtime, shape, { seed: 1 }), dtype);
    const show = async (...tensors) => console.log(await Promise.all(tensors.map((x) => s.digest(x))));
    ${program}
    await runtime.close();`,
    { cwd: "../../core", env: { ...env, ...variables } },
  );

const product = "await show(s.matmul(random([9, 21]), random([21, 10])));";

describe.runIf(available("Oclgrind", existsSync(simulator), "install oclgrind"))("under Oclgrind", () => {
  test.for([
    ["the tiled product", product, { SAMEBIT_GEMM_KERNEL: "tiled" }],
    ["the register product", product, { SAMEBIT_GEMM_KERNEL: "register", SAMEBIT_GEMM_DOUBLE_BUFFER: "1" }],
    [
      "a split product",
      "await show(s.matmul(random([2, 520]), random([520, 3])));",
      { SAMEBIT_GEMM_SPLITK: "1" },
    ],
    ["matrix times vector", `await show(s.matmul(random([5, 70], "f16"), random([70, 1], "f16")));`],
    [
      "rows",
      `const x = random([2, 150]);
      await show(s.softmax(x), s.layerNorm(x), s.sum(x), s.argmax(x, { axis: 0 }), s.topK(x, 3).indices);`,
    ],
    ["elements", `await show(s.gelu(s.transpose(random([5, 7], "bf16"))), s.less(random([9]), 0.5));`],
  ])("%s: no race, no unwritten value, and the processor's bits", async ([, program, variables]) => {
    const { stdout, stderr } = await run("opencl", program, variables);
    expect(stderr).toBe("");
    expect(stdout).toBe((await run("cpu", program)).stdout);
  });

  test("a race is reported", async () => {
    const program = `
      const options = { name: "race", workgroupSize: 2, parameters: { x: { output: "u32" } } };
      const race = s.defineKernel(options, (k, { x }) => x.store(0, k.localId.x));
      const x = runtime.tensor(new Uint32Array(1));
      s.launch(race, { x }, { workgroups: 1 });
      await x.read();`;
    expect((await run("opencl", program)).stderr).toContain("data race");
  });
});
