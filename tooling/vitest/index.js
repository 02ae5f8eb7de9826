import { fileURLToPath } from "node:url";
import { driverEnvironment, isLong, lavapipe } from "@samebit/drivers";
import { defineConfig } from "vitest/config";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Later versions of Node refuse this flag. */
const LATER_OPTIMISER = process.versions.node.startsWith("20.") ? ["--interrupt-budget=600000"] : [];

const test = {
  include: [isLong ? "test/**/*.{test,long}.ts" : "test/**/*.test.ts"],
  // Drivers read their variables when a process starts, so each file gets a process of its own.
  pool: "forks",
  // Most code runs too briefly to repay V8's optimiser, and makes much garbage that dies young.
  execArgv: [...LATER_OPTIMISER, "--min-semi-space-size=64", "--max-semi-space-size=64"],
  setupFiles: [here("setup.js")],
  testTimeout: 180_000,
  hookTimeout: 180_000,
  // Built workspace packages load as users load them, not through Vite's transform.
  server: { deps: { external: [/\/dist\//] } },
  env: {
    ...driverEnvironment(),
    ...(lavapipe() && { SAMEBIT_VULKAN_VALIDATION: "1" }),
    // PoCL would compile each kernel again for its first launch. The backend's own tests leave that on.
    POCL_WORK_GROUP_SPECIALIZATION: process.cwd().endsWith("opencl-ffi") ? "1" : "0",
    XDG_CACHE_HOME: here("../../node_modules/.cache/tests"),
  },
};

export default defineConfig({ test });

/**
 * For a package of many test files. They run in one process, which loads the source, the drivers and PyTorch once.
 * Those in `apart` still get their own, as any that mocks a module or sets a driver's variables must.
 */
export function inOneProcess({ apart = [], v8Flags = [] } = {}) {
  const execArgv = [...test.execArgv, ...v8Flags];
  const projects = [
    { test: { ...test, name: "together", execArgv, isolate: false, exclude: apart } },
    { test: { ...test, name: "apart", include: apart } },
  ];
  return defineConfig({ test: { projects } });
}
