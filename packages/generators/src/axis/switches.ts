import { defineSwitches, integer } from "@samebit/env-registry";

export const softmaxSwitches = defineSwitches({
  module: "@samebit/generators",
  prefix: "SAMEBIT_",
  switches: {
    padKb: integer({
      name: "SOFTMAX_PAD_KB",
      min: 0,
      max: 1024,
      default: 0,
      group: "GEMM experiments",
      description: "Idle workgroup memory for a GPU's softmax kernel, in KiB, where it fits.",
    }),
  },
});
