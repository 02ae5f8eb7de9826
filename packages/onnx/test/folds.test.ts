// A result has the same bits whether it is folded on the host or computed on the device, whichever inputs are known.

import { createRuntime, digest } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { isLong } from "@samebit/drivers";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { Attributes } from "../src/format/attributes.js";
import { Call } from "../src/operators/call.js";
import { roundTo } from "../src/operators/folding/scalars.js";
import { OPERATORS } from "../src/operators/table.js";
import { tensorOf, upload } from "../src/values/transfer.js";
import { onDevice } from "../src/values/value.js";
import { CASES, drawing, UNFOLDED } from "./fold-cases.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

function callOf(opType, [inputs, attributes = {}, outputCount = 1]) {
  const kindOf = (value) => (value.data ? "tensor" : Array.isArray(value) ? "ints" : "int");
  const entries = Object.entries(attributes).map(([name, value]) => [name, { kind: kindOf(value), value }]);
  return new Call(
    runtime,
    { opType, opset: 21, outputs: Array(outputCount).fill("y"), attributes: new Attributes(entries) },
    inputs,
  );
}

/** A digest for each result, or `unsupported` for an i64 that the device cannot hold. */
function outcomeOf(compute) {
  return runtime.scope(async () => {
    try {
      const results = [compute()].flat();
      return await Promise.all(
        results.map((result) => digest(result.dtype ? result : tensorOf(runtime, result))),
      );
    } catch (error) {
      if (error.code !== "unsupported") throw error;
      return error.code;
    }
  });
}

test.each(Object.entries({ ...CASES, ...UNFOLDED }))("%s", async (name, draw) => {
  const { run, fold, known: needed = [] } = OPERATORS.get(name);
  const computed = ([inputs, ...rest], isKnown) => {
    const place = (x, at) =>
      !x || needed.includes(at) || isKnown() ? x : onDevice(upload(runtime, x), x.type);
    return outcomeOf(() => run(callOf(name, [inputs.map(place), ...rest])));
  };
  async function expectFolded(given) {
    const expected = await computed(given, () => false);
    if (fold) expect(await outcomeOf(() => fold(callOf(name, given))), given[0][0].type).toEqual(expected);
    return expected;
  }

  for (const given of draw.edges ?? []) await expectFolded(given);
  const property = fc.asyncProperty(fc.gen(), async (g) => {
    const d = drawing(g);
    const given = draw(d);
    expect(await computed(given, () => d.pick(true, true, false))).toEqual(await expectFolded(given));
  });
  await fc.assert(property, {
    seed: 16,
    numRuns: isLong ? 300 : draw.edges ? 4 : 16,
    endOnFailure: true,
    unbiased: true,
  });
});

test("every operator with a fold and a device form has a case", () => {
  const folded = [...OPERATORS].filter(([, { fold, run }]) => fold && run).map(([name]) => name);
  expect(Object.keys(CASES).sort()).toEqual(folded.sort());
});

test.each(["f16", "bf16"])(
  "the host rounds to %s as the device does, at every tie and beside it",
  async (dtype) => {
    const all = await runtime
      .tensor(
        Uint16Array.from({ length: 1 << 16 }, (_, bits) => bits),
        { dtype },
      )
      .read();
    const ties = Array.from(all.slice(1), (x, at) =>
      Number.isFinite(x) ? (x + all[at]) / 2 : 1.5 * all[at] - 0.5 * all[at - 1],
    );
    const values = Float64Array.from(
      ties.flatMap((tie) => [tie, tie * (1 + 2 ** -52), tie * (1 - 2 ** -52)]),
    );
    const rounded = await runtime.tensor(values).cast(dtype).read();
    expect(values.findIndex((x, at) => !Object.is(roundTo(dtype, x), rounded[at]))).toBe(-1);
  },
);

test("a long sum is folded in the device's order", async () => {
  const data = Float32Array.from({ length: 20_000 }, (_, at) => Math.sin(at) * at);
  const call = callOf("ReduceSum", [[{ type: "f32", shape: [data.length], data }]]);
  const { run, fold } = OPERATORS.get("ReduceSum");
  expect(await outcomeOf(() => fold(call))).toEqual(await outcomeOf(() => run(call)));
});
