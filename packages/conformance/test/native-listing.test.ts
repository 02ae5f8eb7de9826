// Whole kernels of the native backend, read back by an independent disassembler.

import { lower } from "@samebit/lowering";
import { describe, expect, test } from "vitest";
import { x64 } from "../../backends/cpu-native/dist/x64/index.js";
import { hasBinutils, readBothWays } from "../../backends/cpu-native/test/binutils.js";
import { randomModule } from "../src/fuzz/module.js";

const MODULES = 4;
const arithmetic = { fusedFma: true, subnormals: true, f64: true };

describe.runIf(hasBinutils())("random kernels", () => {
  test.for(["avx2", "avx2-vnni", "avx512", "avx512-vnni"])(
    "disassemble to their listings under %s",
    (set) => {
      const limits = {
        maxWorkgroupInvocations: 16,
        maxVectorLanes: 2 * x64.registerLanes(set),
        maxBindings: 8,
      };
      const capabilities = { ...x64.capabilities(set), limits };
      for (let seed = 1; seed <= MODULES; seed++) {
        const { kernel } = randomModule(seed, capabilities);
        const lowered = lower(kernel, { capabilities, arithmetic }, { math: "strict", subnormals: "exact" });
        const compiled = x64.compile(lowered, set);
        const { listed, decoded } = readBothWays(compiled.code, compiled.listing());
        expect(listed.length).toBeGreaterThan(100);
        expect(decoded).toEqual(listed);
      }
    },
  );
});
