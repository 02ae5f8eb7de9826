import { available } from "@samebit/drivers";
import { opencl } from "@samebit/opencl-ffi";
import { expect, test } from "vitest";
import { testFaultCases } from "./fault-cases.js";
import { openTarget, testLowering } from "./suite.js";

const target = await openTarget(opencl());

if (available("OpenCL", target, "install pocl-opencl-icd")) {
  test("OpenCL forbids rearranging, and the probe sees none", () => {
    expect(target.arithmetic.rearranges).toBeUndefined();
  });
  testFaultCases(target);
  testLowering(target, target.capabilities.serialLanes);
} else test.skip("lowering on OpenCL");
