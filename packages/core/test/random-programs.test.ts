// With no grant, neither scheduling, nor compiling, nor any optimisation may change a bit.

import { isLong } from "@samebit/drivers";
import { samebitVocabulary } from "@samebit/policy";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as samebit from "../src/index.js";
import { compiled, drivers, processors } from "./backends.js";

const { add, cast, compile, defineKernel, launch, matmul, mean, multiply, slice, square, subtract, sum } =
  samebit;
const SIDE = 4;
const SIZE = SIDE * SIDE;
const parameters = { x: { input: "f32" }, y: { output: "f32" }, n: "u32" };
const perElement = (name, body) =>
  defineKernel({ name, workgroupSize: 8, parameters }, (k, given) =>
    k.if(k.globalId.x.lt(given.n), () => body(k, given, k.globalId.x)),
  );

const kernels = [
  perElement("blend", (k, { x, y }, i) => y.store(i, y.load(i).mul(0.75).add(x.load(i)))),
  perElement("ramp", (k, { x, y }, i) => y.store(i, x.load(i).sub(i.cast("f32")))),
  perElement("smooth", (k, { x, y, n }, i) => {
    const sum = k.variable(k.f32(0));
    k.for(3, (tap) => sum.set(sum.get().add(x.load(i.add(tap).rem(n)))));
    y.store(i, sum.get().mul(0.3));
  }),
];

/** Each gives a square matrix. `pick` is 0, 1 or 2, and `position` is an i32 tensor. */
const steps = {
  add: (a, b) => add(a, b),
  multiply: (a, b) => multiply(a, b),
  scale: (a) => multiply(a, 0.7),
  bias: (a, b) => subtract(a, slice(b, { start: 1, end: 2 })),
  half: (a) => cast(multiply(cast(a, "f16"), 0.3), "f32"),
  matmul: (a, b) => matmul(a, b, { alpha: 0.25 }),
  scaledProduct: (a, b) => matmul(multiply(a, 0.3), samebit.transpose(cast(cast(b, "bf16"), "f32"))),
  centre: (a, _, pick) => subtract(a, mean(a, { axis: pick % 2, keepDims: true })),
  misaligned: (a) => add(a, sum(square(a), { axis: 1 })),
  unit: (a, b) => samebit.divide(b, samebit.sqrt(add(sum(square(a)), 1))),
  softmax: (a, b, pick) => samebit.softmax(add(a, b), { axis: pick % 2 }),
  norm: (a, b) => samebit.layerNorm(a, { bias: samebit.reshape(slice(b, { end: 1 }), [SIDE]) }),
  triangle: (a) => samebit.tril(a),
  join: (a, b, _, position) =>
    samebit.concat([slice(a, { start: position, length: 2 }), slice(b, { start: 2 })]),
  transpose: (a) => samebit.transpose(a),
  reverse: (a, _, pick) => slice(a, { axis: pick % 2, step: -1 }),
  reshape: (a) => samebit.reshape(samebit.reshape(a, [SIZE]), [SIDE, SIDE]),
};
const STRIDED = ["transpose", "reverse"];

const writes = {
  rows: (a, b) => samebit.writeRows(a, slice(b, { end: 2 }), { start: 1 }),
  movingRows: (a, b, position) =>
    samebit.writeRows(a, slice(b, { axis: 1, end: 2 }), { axis: 1, start: position }),
  whole: (a, b) => samebit.writeRows(a, b),
};

const step = fc.record({
  action: fc.oneof(
    { weight: 5, arbitrary: fc.constantFrom(...Object.keys(steps)) },
    { weight: 2, arbitrary: fc.constantFrom(...Object.keys(writes), "kernel", "fresh", "upload") },
    { weight: 3, arbitrary: fc.constant("dispose") },
  ),
  // Counted back from the newest tensor, and mostly small, so that chains form.
  left: fc.oneof(fc.constant(0), fc.nat(6)),
  right: fc.oneof(fc.constant(1), fc.nat(6)),
  pick: fc.nat(2),
});

/** Everything that is live is read after each block. */
const program = fc.array(fc.array(step, { minLength: 4, maxLength: 12, size: "max" }), {
  minLength: 1,
  maxLength: 2,
});

const start = (runtime, seed) =>
  runtime.tensor(
    Float32Array.from({ length: SIZE }, (_, at) => Math.sin(seed + at * at)),
    [SIDE, SIDE],
  );

/** Takes and gives the live tensors. The first is `shared`, which a compiled block closes over. */
function runBlock(block, shared, others, position) {
  const { runtime } = position;
  const live = [shared, ...others];
  for (const { action, left, right, pick } of block) {
    const [a, b] = [left, right].map((back) => live.at(-1 - (back % live.length)));
    if (action === "dispose") {
      if (b !== shared && live.length > 2) live.splice(live.indexOf(b), 1)[0].tensor.dispose();
    } else if (action === "upload") live.push({ tensor: start(runtime, pick), isDense: true });
    else if (action in writes) runtime.scope(() => writes[action](a.tensor, b.tensor, position));
    else if (action in steps) {
      const tensor = runtime.scope(() => steps[action](a.tensor, b.tensor, pick, position));
      live.push({ tensor, isDense: !STRIDED.includes(action) });
    } else {
      const fresh = () =>
        live[live.push({ tensor: samebit.zeros(runtime, [SIDE, SIDE]), isDense: true }) - 1];
      const target = action === "kernel" && b.isDense ? b : fresh();
      launch(kernels[pick], { x: a.tensor, y: target.tensor, n: SIZE }, { invocations: SIZE });
    }
  }
  return live.slice(1);
}

/** The program runs twice on different values, so that the second time replays what the first has scheduled. */
async function run(runtime, blocks, transform = (body) => body) {
  const shared = { tensor: start(runtime, 0), isDense: true };
  const bodies = blocks.map((block) =>
    transform((others, position) => runBlock(block, shared, others, position)),
  );
  const reads = [];
  for (const round of [1, 2]) {
    const position = runtime.tensor(Int32Array.of(round));
    let live = [1, 2].map((seed) => ({ tensor: start(runtime, seed + 10 * round), isDense: true }));
    for (const body of bodies) {
      live = body(live, position);
      reads.push(...[shared, ...live].map(({ tensor }) => tensor.read()));
    }
    for (const { tensor } of [...live, { tensor: position }]) tensor.dispose();
  }
  shared.tensor.dispose();
  return (await Promise.all(reads)).map((values) => [...new Uint32Array(values.buffer)]);
}

const { optimisations } = samebitVocabulary;
const SEEDS = Number(process.env.RANDOM_PROGRAMS ?? 1);

describe.each([...processors, ...drivers.filter(({ name }) => isLong || name === "vulkan")])(
  "$name",
  (backend) => {
    // Each distinct fused chain is a compile, which takes a software driver up to half a second.
    const numRuns =
      SEEDS *
      ({ cpu: isLong ? 100 : 30, checking: isLong ? 30 : 12, native: isLong ? 20 : 12 }[backend.name] ?? 2);

    test("random programs give the same bits eagerly, scheduled, compiled, and with each optimisation off", async () => {
      const reference = await compiled.open({
        environment: { SAMEBIT_EAGER: "1", SAMEBIT_OPT_DISABLE: optimisations.join() },
      });
      const [optimised, eager] = [
        await backend.open(),
        await backend.open({ environment: { SAMEBIT_EAGER: "1" } }),
      ];
      const without = {};
      for (const name of optimisations)
        without[name] = await backend.open({ environment: { SAMEBIT_OPT_DISABLE: name } });

      const property = fc.asyncProperty(program, async (blocks) => {
        const expected = await run(reference, blocks);
        for (const runtime of [optimised, eager, ...Object.values(without)]) {
          expect(await run(runtime, blocks)).toEqual(expected);
          expect(await run(runtime, blocks, compile)).toEqual(expected);
        }
      });
      await fc.assert(property, { seed: 61, numRuns, endOnFailure: backend !== compiled });

      const { launchesIssued, submissions } = optimised.statistics();
      const fusions = numRuns > 10 ? ["dead-code", "epilogue", "prologue", "line-chain"] : ["epilogue"];
      for (const name of fusions)
        expect(without[name].statistics().launchesIssued, name).toBeGreaterThan(launchesIssued);
      expect(without.window.statistics().submissions).toBeGreaterThan(submissions);
    });
  },
);
