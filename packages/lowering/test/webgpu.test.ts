import { available } from "@samebit/drivers";
import { webgpu } from "@samebit/webgpu";
import { expect, test } from "vitest";
import { testFaultCases } from "./fault-cases.js";
import { openTarget, testLowering } from "./suite.js";

const target = await openTarget(webgpu());

if (available("WebGPU", target, "run tooling/drivers/install.js")) {
  test("WGSL may rearrange, so roundings are pinned whatever the probe sees", () => {
    expect(target.arithmetic.rearranges).toBe(true);
  });
  testFaultCases(target);
  testLowering(target, 4);
} else test.skip("lowering on WebGPU");
