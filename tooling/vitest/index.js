import { fileURLToPath } from "node:url";
import { driverEnvironment, isLong, lavapipe } from "@samebit/drivers";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: [isLong ? "test/**/*.{test,long}.ts" : "test/**/*.test.ts"],
    // Drivers read their variables when a process starts, so each file needs a process of its own.
    pool: "forks",
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Built workspace packages load as users load them, not through Vite's transform.
    server: { deps: { external: [/\/dist\//] } },
    env: {
      ...driverEnvironment(),
      ...(lavapipe() && { SAMEBIT_VULKAN_VALIDATION: "1" }),
      // PoCL would compile each kernel again for its first launch. The backend's own tests leave that on.
      POCL_WORK_GROUP_SPECIALIZATION: process.cwd().endsWith("opencl-ffi") ? "1" : "0",
      XDG_CACHE_HOME: fileURLToPath(new URL("../../node_modules/.cache/tests", import.meta.url)),
    },
  },
});
