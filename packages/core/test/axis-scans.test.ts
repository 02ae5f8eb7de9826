// Running sums and products: their documented order, through each way of cutting the work, and NumPy's values.

import { isLong } from "@samebit/drivers";
import { hasOracle, oracle } from "@samebit/oracle";
import { describe, expect, test } from "vitest";
import { broadcastTo, cumprod, cumsum, flip, slice, transpose, zeros } from "../src/index.js";
import type { Runtime, ScanOptions } from "../src/index.js";
import { disguised, draw, expectBits, host, KINDS, prepare, type Problem } from "./axis-checks.js";
import { fromLines, roundingOf, scanOf } from "./axis-oracle.js";
import { checking, compiled, generated } from "./backends.js";

async function checkScan(runtime: Runtime, problem: Problem, options: ScanOptions = {}, scan = cumsum) {
  const { x, lines, laidOut, label } = await prepare(runtime, problem);
  const round = roundingOf(x.dtype);
  const [identity, combine] =
    scan === cumsum
      ? [0, (a: number, b: number) => round(a + b)]
      : [1, (a: number, b: number) => round(a * b)];
  const facing = (line: readonly number[]) => (options.reverse ? line.toReversed() : line);
  const expected = lines.map((line) => {
    const results = scanOf(facing(line), combine, identity);
    return facing(options.exclusive ? [identity, ...results.slice(0, -1)] : results);
  });
  const actual = scan(x, { axis: problem.axis, ...options });
  await expectBits(actual, fromLines(expected, laidOut, problem.axis ?? 0), `${scan.name} of ${label}`);
}

const BOTH = { exclusive: true, reverse: true };

describe.each(KINDS)("on %s", (_, kind) => {
  test("lengths on both sides of each boundary of the order", async () => {
    const runtime = await disguised(compiled.plugin, kind);
    for (const length of [1, 31, 32, 33, 128, 129, 8192, 8193])
      for (const options of [{}, BOTH]) await checkScan(runtime, { shape: [2, length], axis: 1 }, options);
  });

  test("outer axes, views and all the elements as one line", async () => {
    const runtime = await disguised(compiled.plugin, kind);
    const problems: Problem[] = [
      { shape: [2, 200, 3], axis: 1 },
      { shape: [34, 1101], axis: 0 },
      { shape: [8200, 9], axis: 0 },
      { shape: [20, 70], axis: 0, view: (x) => transpose(x) },
      { shape: [5, 90], axis: 1, view: (x) => flip(slice(x, { axis: 1, step: 2 })) },
      { shape: [6, 1], axis: 1, view: (x) => broadcastTo(x, [6, 40]) },
      { shape: [7, 9], view: (x) => transpose(x) },
    ];
    for (const [at, problem] of problems.entries()) await checkScan(runtime, problem, at % 2 ? BOTH : {});
  });

  test("every type, and products", async () => {
    const runtime = await disguised(compiled.plugin, kind);
    for (const dtype of ["f64", "f16", "bf16", "i32", "u32", "i8", "u8", "bool"] as const)
      await checkScan(runtime, { shape: [100, 9], axis: dtype.length % 2, dtype });
    const nearOne: Problem["values"] = (_, random) => 0.99 + random() / 50;
    await checkScan(runtime, { shape: [8300], values: nearOne }, {}, cumprod);
    await checkScan(runtime, { shape: [40, 9], axis: 0, values: nearOne }, BOTH, cumprod);
  });

  test.runIf(isLong || !kind.serialLanes)("operands past the binding limit", async () => {
    const limits = { maxBindingBytes: 2 ** 18, bindingAlignmentBytes: 256 };
    const runtime = await disguised(compiled.plugin, { ...kind, limits });
    for (const [axis, ...shape] of [
      [0, 40001],
      [1, 120, 300],
      [0, 120, 300],
      [0, 2, 17000],
      [0, 8300, 5],
    ]) {
      await checkScan(runtime, { shape, axis, dtype: "f64" }, axis === 0 ? BOTH : {});
    }
  });

  test("no race, no read of unwritten memory and no stray access", async () => {
    const runtime = await disguised(checking.plugin, kind);
    await checkScan(runtime, { shape: [8197] }, BOTH);
    await checkScan(runtime, { shape: [3, 133], axis: 1 });
    await checkScan(runtime, { shape: [35, 11], axis: 0 });
  });
});

test.each(generated)("$name masks the ends of its vectors", async (backend) => {
  const runtime = await backend.open();
  for (const axis of [0, 1]) await checkScan(runtime, { shape: [70, 37], axis }, { reverse: axis === 0 });
});

test("results never fall, stay level at a zero, and do not depend on what follows", async () => {
  const x = draw(host, "f32", [40_000], (at, random) => (at % 32 === 0 ? 0 : random() ** 20));
  const [terms, sums] = [await x.read(), await cumsum(x).read()];
  const isWrong = (sum: number, at: number) =>
    at > 0 && (terms[at] === 0 ? sum !== sums[at - 1] : sum < (sums[at - 1] ?? 0));
  expect(sums.findIndex(isWrong)).toBe(-1);
  for (const end of [5, 100, 9000])
    expect(await cumsum(slice(x, { end })).read()).toEqual(sums.slice(0, end));
});

test.runIf(hasOracle)(
  "up to 32 elements have NumPy's bits, and longer lines are no less accurate",
  async () => {
    const short = draw(
      host,
      "f32",
      [32, 4],
      (at, random) => [NaN, Infinity, 1e-45][at - 41] ?? random() - 0.5,
    );
    const long = draw(host, "f32", [50_000], (_, random) => random());
    const [sums, products, plain, exact] = await oracle(
      "np.cumsum(short, 0), np.cumprod(short), np.cumsum(long), np.cumsum(wide(long))",
      { short, long },
    );
    await expectBits(cumsum(short, 0), sums.values, "cumsum");
    await expectBits(slice(cumprod(short), { end: 32 }), products.values.slice(0, 32), "cumprod");
    const worst = (values: ArrayLike<number>) =>
      Math.max(...exact.values.map((sum: number, at: number) => Math.abs((values[at] ?? NaN) / sum - 1)));
    expect(worst(await cumsum(long).read())).toBeLessThan(worst(plain.values));
  },
);

test("shapes, types and refusals", async () => {
  const x = zeros(host, [2, 0], { dtype: "u8" });
  expect([cumsum(x), cumsum(x, 0), cumprod(zeros(host, []))]).toMatchObject([
    { dtype: "u32", shape: [0] },
    { dtype: "u32", shape: [2, 0] },
    { dtype: "f32", shape: [1] },
  ]);
  expect(await cumsum(x, 1).read()).toHaveLength(0);
  expect(() => cumsum(x, 2)).toThrow("cumsum: a tensor of rank 2 has no axis 2");
});
