// A stored probe result stands only for the code and the compiler that it was measured with.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rewrite } from "@samebit/kernel/internal";
import { afterAll, expect, test } from "vitest";
import { createRuntime } from "../src/index.js";
import { compiled, everyDriver } from "./backends.js";
import { faulty } from "./faulty.js";

const root = mkdtempSync(join(tmpdir(), "probe-cache-"));
afterAll(() => rmSync(root, { recursive: true }));
const newCache = () => ({ SAMEBIT_CACHE_DIR: mkdtempSync(join(root, "cache-")) });

const splitFma = (kernel) =>
  rewrite(kernel, () => (instruction, rewriter) => {
    if (instruction.operation !== "fma") return undefined;
    const [a, b, c] = instruction.operands.map((operand) => rewriter.expr(operand));
    return a.mul(b).add(c);
  });

/** Opens the CPU as a backend that emits `translate(kernel)`, with capabilities that never show it. */
async function open(environment, { translate = (kernel) => kernel, source } = {}) {
  const { plugin, faults } = faulty(compiled.plugin);
  let probed = false;
  faults.source = source ?? ((device, kernel, options) => device.source(translate(kernel), options));
  faults.compile = (device, kernel, options) => {
    probed = true;
    return device.compile(translate(kernel), options);
  };
  await using runtime = await createRuntime({ backends: [plugin], environment });
  return { probed, fusedFma: runtime.device.arithmetic.fusedFma };
}

test("two builds of a backend that emit different code do not share a result", async () => {
  const environment = newCache();
  expect(await open(environment)).toEqual({ probed: true, fusedFma: true });
  expect(await open(environment, { translate: splitFma })).toEqual({ probed: true, fusedFma: false });
  expect(await open(environment)).toEqual({ probed: false, fusedFma: true });
  expect(await open(environment, { translate: splitFma })).toEqual({ probed: false, fusedFma: false });
});

test("a backend that cannot give its source is probed at every opening", async () => {
  const environment = newCache();
  const source = () => {
    throw new Error("no source");
  };
  for (let time = 0; time < 2; time++)
    expect(await open(environment, { source })).toMatchObject({ probed: true });
});

const SETTINGS = {
  opencl: ["@samebit/opencl-ffi", { POCL_EXTRA_BUILD_FLAGS: "-DUNUSED" }],
  vulkan: ["@samebit/vulkan-addon", { radv_split_fma: "true" }],
};

test.each(everyDriver.map(({ name }) => name).filter((name) => name in SETTINGS))(
  "%s is probed and compiles again under a setting that its driver takes from the environment",
  (name) => {
    const [module, setting] = SETTINGS[name];
    const program = `
      import { createRuntime } from "@samebit/core";
      import { ${name} } from "${module}";
      await (await createRuntime({ backends: [${name}()] })).close();`;
    const cache = newCache();
    const stored = (variables) => {
      const env = { ...process.env, ...cache, ...variables };
      execFileSync(process.execPath, ["--input-type=module", "-e", program], {
        env,
        cwd: import.meta.dirname,
      });
      return readdirSync(cache.SAMEBIT_CACHE_DIR, { recursive: true }).filter((path) =>
        /[0-9a-f]{32}/.test(path),
      ).length;
    };
    const first = stored({});
    expect(first).toBeGreaterThan(1);
    expect([stored({}), stored(setting)]).toEqual([first, 2 * first]);
  },
);
