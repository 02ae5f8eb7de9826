import { native } from "@samebit/cpu-native";
import { available } from "@samebit/drivers";
import { expect, test } from "vitest";
import { testFaultCases } from "./fault-cases.js";
import { openTarget, testLowering } from "./suite.js";

const target = await openTarget(native());

if (available("native", target, "use an x86-64 processor with AVX2")) {
  test("the probe finds nothing to mend", () => {
    expect(target.arithmetic).toEqual({ f64: true, fusedFma: true, subnormals: true });
  });
  testFaultCases(target);
  testLowering(target, target.capabilities.serialLanes);
} else test.skip("lowering on native");
