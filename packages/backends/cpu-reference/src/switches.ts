import { defineSwitches, integer } from "@samebit/env-registry";

export const switches = defineSwitches({
  module: "@samebit/cpu-reference",
  prefix: "SAMEBIT_",
  switches: {
    poolIdleMs: integer({
      name: "POOL_IDLE_MS",
      min: 0,
      max: 2 ** 31 - 1,
      default: 1000,
      group: "Devices",
      description: "Milliseconds without work after which the CPU's worker threads retire.",
    }),
  },
});
