import { cpu } from "@samebit/cpu-reference";
import { describe, expect, test } from "vitest";
import { columnsFor, floatArrays, functionNames, samplesFor } from "../scripts/samples.js";
import { applying, evaluate, expectRows, FIRST_FUNCTIONS, operandColumns } from "./cases.js";
import { faulty } from "./faulty.js";
import { flushing } from "./flushing.js";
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
  const xs = [samplesFor("sin", "f32", 256), samplesFor("erf", "f32", 256)];
  const compute = (target) => evaluate(target, "f32", applying(["exp", "sin", "atan2"]), xs, { lanes: 4 });
  expect(await compute(splitting)).toEqual(await compute(reference));
});

test.each(["f32", "f64"])(
  "%s functions keep their bits on a device that flushes and has no division",
  async (type) => {
    const device = { ...distrusted(reference), device: faulty(flushing).device };
    const names = functionNames.filter((name) => !FIRST_FUNCTIONS.includes(name));
    const samples = names.map((name) => columnsFor(name, type, 1024));
    const columns = operandColumns(type, 8192)
      .slice(0, 2)
      .map((column, at) =>
        floatArrays[type].from([...column, ...samples.flatMap((one) => [...one.at(-at)])]),
      );
    const got = await evaluate(device, type, applying(names), columns, { subnormals: "device" });
    const expected = await evaluate(reference, type, applying(names), columns);
    for (const name of names) expectRows(name, got[name], columns, (_, at) => expected[name][at]);
  },
);

describe("packed, with races and ranges checked", () => testNarrowArrays(distrusted(checking)));
