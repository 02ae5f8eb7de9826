import { available, systemLavapipe } from "@samebit/drivers";
import { vulkan } from "@samebit/vulkan-addon";
import { expect, test, vi } from "vitest";
import { openTarget, testLowering } from "./suite.js";

vi.stubEnv("VK_DRIVER_FILES", systemLavapipe());
const target = systemLavapipe() && (await openTarget(vulkan()));

if (available("the system's lavapipe", target, "install mesa-vulkan-drivers")) {
  test("the probe finds that Mesa 22 splits fma and rations loops", ({ skip }) => {
    skip(!target.capabilities.driver.includes("Mesa 22."));
    expect(target.arithmetic).toMatchObject({ fusedFma: false, f64: true });
    expect(target.arithmetic.maxLoopIterations).toBeLessThanOrEqual(65_535);
  });
  testLowering(target);
} else test.skip("lowering on the system's lavapipe");
