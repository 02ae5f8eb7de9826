import { choice, defineSwitches } from "@samebit/env-registry";

export const switches = defineSwitches({
  module: "@samebit/cpu-native",
  prefix: "SAMEBIT_",
  switches: {
    widestSet: choice({
      name: "NATIVE_ISA",
      choices: ["avx2", "avx512"],
      group: "Devices",
      description: "The widest instruction set that `native` may use. It adds none that the processor lacks.",
    }),
  },
});
