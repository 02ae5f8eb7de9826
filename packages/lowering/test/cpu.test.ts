import { cpu } from "@samebit/cpu-reference";
import { describe, expect, test } from "vitest";
import { samplesFor } from "../scripts/samples.js";
import { applying, evaluate } from "./cases.js";
import { openTarget, reference, testLowering, testNarrowArrays } from "./suite.js";

const checking = await openTarget(cpu({ checking: true }));

/** The device, with every remedy turned on. */
const distrusted = (target) => ({
  ...target,
  capabilities: { ...target.capabilities, exactOperations: [], narrowStorage: [] },
  arithmetic: {
    f64: true,
    fusedFma: true,
    subnormals: false,
    flushesF64: true,
    rearranges: true,
    inexactOperations: ["convert"],
  },
});

describe("as probed", () => testLowering(reference, 4));

describe("with every remedy but the emulation of fma", () => testLowering(distrusted(reference), 4));

test("with fma emulated, a vector's lanes take turns and keep their places", async () => {
  const splitting = {
    ...reference,
    arithmetic: { ...reference.arithmetic, fusedFma: false, rearranges: true },
  };
  const xs = [samplesFor("sin", "f32", 256)];
  const compute = (target) => evaluate(target, "f32", applying(["exp", "sin"]), xs, { lanes: 4 });
  expect(await compute(splitting)).toEqual(await compute(reference));
});

describe("packed, with races and ranges checked", () => testNarrowArrays(distrusted(checking)));
