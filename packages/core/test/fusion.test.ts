// What the scheduler stores, launches and explains. The random programs hold it to the same bits.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { viewThrough } from "../src/schedule/view-through.js";
import * as samebit from "../src/index.js";
import { backends, compiled } from "./backends.js";

const { add, cast, digest, divide, exp, matmul, mean, multiply, randomNormal, slice, sqrt, square } = samebit;
const { softmax, subtract, sum, transpose, writeRows } = samebit;

function handWrittenNorm({ x, row }) {
  const centred = subtract(x, mean(x, { axis: -1, keepDims: true }));
  const variance = mean(square(centred), { axis: -1, keepDims: true });
  return add(multiply(divide(centred, sqrt(add(variance, 1e-5))), row), row);
}

const [ROWS, WIDTH] = [64, 256];

async function setUp(backend, environment) {
  const runtime = await backend.open({ environment });
  const lines = [];
  const given = {
    x: randomNormal(runtime, [ROWS, WIDTH], { seed: 1 }),
    halves: randomNormal(runtime, [WIDTH, ROWS], { seed: 2, dtype: "f16" }),
    row: randomNormal(runtime, [WIDTH], { seed: 3 }),
  };
  await runtime.finish();
  runtime.policy.addReporter(({ line }) => lines.push(line.split(" ").toSpliced(2, 1).slice(1).join(" ")));
  return { runtime, given, lines };
}

/** Runs it in a scope, so that only its result is wanted. */
async function measured({ runtime, given }, body) {
  const before = runtime.statistics();
  const result = runtime.scope(() => body(given));
  await runtime.finish();
  const after = runtime.statistics();
  return {
    digest: await digest(result),
    launches: after.launchesIssued - before.launchesIssued,
    extraBytes: after.peakBytes - before.peakBytes - result.size * 4,
  };
}

describe.each(backends)("on $name", (backend) => {
  test.each([
    ["a sum of squares", "square+sum line-chain", ({ x }) => sum(square(x))],
    [
      "a hand-written layer norm",
      "mean+subtract+square+mean+add+sqrt+divide+multiply+add line-chain",
      handWrittenNorm,
    ],
    ["a softmax of a sum", "add+softmax line-chain", ({ x, row }) => softmax(add(x, row))],
    [
      "a product of a cast operand",
      "cast+matmul prologue",
      ({ halves, row }) => matmul(row, cast(halves, "f32")),
    ],
    [
      "a product of a scaled operand",
      "multiply+matmul prologue",
      ({ x, row }) => matmul(row, transpose(multiply(x, 0.3))),
    ],
  ])("%s stores no intermediate", async (_, explanation, body) => {
    const setting = await setUp(backend);
    const fused = await measured(setting, body);
    const apart = await measured(await setUp(compiled, { SAMEBIT_EAGER: "1" }), body);
    expect(setting.lines).toContain(`${explanation} applied exact`);
    expect(fused.digest).toBe(apart.digest);
    expect([fused.extraBytes < ROWS * WIDTH, apart.extraBytes >= ROWS * WIDTH * 4]).toEqual([true, true]);
  });
});

test("a hand-written layer norm is one launch", async () => {
  expect((await measured(await setUp(compiled), handWrittenNorm)).launches).toBe(1);
});

test.each([
  [
    { SAMEBIT_OPT_DISABLE: "line-chain" },
    ({ x }) => sum(square(x)),
    "square+sum line-chain refused disabled by SAMEBIT_OPT_DISABLE",
  ],
  [
    { SAMEBIT_OPT_DISABLE: "epilogue" },
    ({ x }) => sqrt(sum(x)),
    "sum+sqrt epilogue refused disabled by SAMEBIT_OPT_DISABLE",
  ],
  [
    { SAMEBIT_OPT_DISABLE: "prologue" },
    ({ x, row }) => matmul(x, add(row, 1)),
    "add+matmul prologue refused disabled by SAMEBIT_OPT_DISABLE",
  ],
  [
    {},
    ({ x }) => sum(transpose(square(x)), { axis: 0 }),
    "square+sum line-chain refused the consumer does not read each element",
  ],
  [
    {},
    ({ x }) => sum(sum(x, { axis: 0 })),
    "sum+sum line-chain refused its operands do not lie along the same lines",
  ],
  [
    {},
    ({ x, row }) => matmul(x, add(row, 1).keep()),
    "add+matmul prologue refused something else can read the operand",
  ],
  [
    {},
    ({ x, row }) =>
      [add(row, 1), writeRows(row, slice(row, { step: -1 }))].reduce((operand) => matmul(x, operand)),
    "add+matmul prologue refused what the operand is computed from changes before the product",
  ],
])("a refusal is explained: %# %o", async (environment, body, explanation) => {
  const setting = await setUp(compiled, environment);
  const { digest: found } = await measured(setting, body);
  expect(setting.lines).toContainEqual(expect.stringContaining(explanation));
  expect(found).toBe((await measured(await setUp(compiled, { SAMEBIT_EAGER: "1" }), body)).digest);
});

test.each([
  [{}, 1, "applied exact"],
  [{ SAMEBIT_OPT_DISABLE: "dead-code" }, 3, "refused disabled by SAMEBIT_OPT_DISABLE"],
])("under %o, work that nothing can read leaves %i launches", async (environment, launches, outcome) => {
  const setting = await setUp(compiled, environment);
  const found = await measured(setting, ({ x, row }) => {
    samebit.topK(row, 1).values.dispose();
    const overwritten = exp(x);
    writeRows(overwritten, x);
    return overwritten;
  });
  expect(Math.min(found.launches, 3)).toBe(launches);
  expect(setting.lines).toEqual(
    expect.arrayContaining([`topK dead-code ${outcome}`, `exp dead-code ${outcome}`]),
  );
});

test("a view through a computed operand reaches the elements that a stored one would hold", () => {
  const places = ({ shape, strides, offset }) =>
    shape.reduce(
      (found, length, axis) =>
        found.flatMap((at) => Array.from({ length }, (_, step) => at + step * strides[axis])),
      [offset],
    );
  const axes = fc.array(fc.tuple(fc.integer({ min: 1, max: 4 }), fc.constantFrom(0, 1, 2, 3, 4, 6, 8, 12)), {
    minLength: 1,
    maxLength: 3,
  });
  const view = fc.tuple(axes, fc.nat(5)).map(([pairs, offset]) => ({
    type: "f32",
    shape: pairs.map(([length]) => length),
    strides: pairs.map(([, stride]) => stride),
    offset,
  }));
  let followed = 0;
  const property = fc.property(view, view, (read, source) => {
    const stored = places(source);
    const through = Math.max(...places(read)) < stored.length ? viewThrough(read, source) : undefined;
    if (through && ++followed) expect(places(through)).toEqual(places(read).map((at) => stored[at]));
  });
  fc.assert(property, { seed: 5, numRuns: 5000 });
  expect(followed).toBeGreaterThan(300);
});
