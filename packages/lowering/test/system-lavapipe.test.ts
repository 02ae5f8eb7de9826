import { readFileSync } from "node:fs";
import { available, systemLavapipe } from "@samebit/drivers";
import { vulkan } from "@samebit/vulkan-addon";
import { expect, test, vi } from "vitest";
import { testFaultCases } from "./fault-cases.js";
import { openTarget, testLowering } from "./suite.js";

vi.stubEnv("VK_DRIVER_FILES", systemLavapipe());
const target = systemLavapipe() && (await openTarget(vulkan()));

if (available("the system's lavapipe", target, "install mesa-vulkan-drivers")) {
  test("the probe finds that Mesa 22 splits fma, misrounds ties and rations loops", ({ skip }) => {
    skip(!target.capabilities.driver.includes("Mesa 22."));
    expect(target.arithmetic).toMatchObject({ fusedFma: false, f64: true });
    // Its vectors of f64 have 512 bits, and it rounds them itself unless the processor can.
    const hasWideRounding = /\bavx512f\b/.test(readFileSync("/proc/cpuinfo", "utf8"));
    expect(target.arithmetic.inexactOperations).toEqual(hasWideRounding ? undefined : ["roundEven"]);
    expect(target.arithmetic.maxLoopIterations).toBeLessThanOrEqual(65_535);
  });
  testFaultCases(target);
  testLowering(target);
} else test.skip("lowering on the system's lavapipe");
