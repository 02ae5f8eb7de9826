import { choice, defineSwitches } from "@samebit/env-registry";

/** Narrowest first. */
export const INSTRUCTION_SETS = ["avx2", "avx2-vnni", "avx512", "avx512-vnni"] as const;

export const switches = defineSwitches({
  module: "@samebit/cpu-native",
  prefix: "SAMEBIT_",
  switches: {
    widestSet: choice({
      name: "NATIVE_ISA",
      choices: INSTRUCTION_SETS,
      group: "Devices",
      description: "The widest instruction set that `native` may use. It adds none that the processor lacks.",
    }),
  },
});
