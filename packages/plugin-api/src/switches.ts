import { defineSwitches, integer } from "@samebit/env-registry";

/** For a backend that computes on the processor's own threads. It lists them among its plugin's `switches`. */
export const processorSwitches = defineSwitches({
  module: "@samebit/plugin-api",
  prefix: "SAMEBIT_",
  switches: {
    threads: integer({
      name: "THREADS",
      min: 0,
      group: "Devices",
      description: "Most worker threads of a CPU device. With 0, it computes on the calling thread.",
    }),
  },
});
