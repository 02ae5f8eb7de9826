import { available } from "@samebit/drivers";
import { vulkan } from "@samebit/vulkan-addon";
import { expect, test } from "vitest";
import { testFaultCases } from "./fault-cases.js";
import { openTarget, testLowering } from "./suite.js";

const target = await openTarget(vulkan());

if (available("Vulkan", target, "run tooling/drivers/install.js")) {
  test("the probe keeps the device's f64", () => {
    expect(target.arithmetic.f64).toBe(target.capabilities.f64);
  });
  testFaultCases(target);
  testLowering(target);
} else test.skip("lowering on Vulkan");
