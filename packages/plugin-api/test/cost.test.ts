import { buildKernel } from "@samebit/kernel/internal";
import { expect, test } from "vitest";
import { costModel } from "../src/index.js";

const costOf = (kernel, scalar, workgroups) =>
  costModel(kernel, 4)(Uint32Array.of(scalar), [workgroups, 1, 1]);

function looping(rangeOf) {
  return buildKernel({ name: "loop", workgroupSize: 1 }, (k) => {
    const [x, n] = [k.output("x", "u32"), k.scalar("n", "u32")];
    k.for(rangeOf(k.workgroupId.x, n, x), (at) => x.store(at, at));
  });
}

const churn = looping((_, n) => n);

test("a launch's cost grows with its scalars and its grid", () => {
  expect(costOf(churn, 2e6, 3) / costOf(churn, 1e6, 1)).toBeCloseTo(6);
});

test("a workgroup's span costs its length, wherever it starts", () => {
  const span = looping((id, n) => ({ start: id.mul(n), end: id.add(1).mul(n) }));
  expect(costOf(span, 1000, 500) / costOf(span, 1000, 1)).toBeCloseTo(500);
});

test("a triangle costs as much as its longest row, at either end", () => {
  const square = costOf(
    looping((_, n) => n),
    1000,
    1000,
  );
  for (const triangle of [(id) => id.add(1), (id, n) => ({ start: id, end: n })]) {
    expect(costOf(looping(triangle), 1000, 1000)).toBeGreaterThanOrEqual(square);
  }
});

test("a loop that memory bounds is endless", () => {
  const endless = looping((_, n, x) => x.load(n));
  expect(costOf(endless, 0, 1)).toBe(Infinity);
});

test("a bound that uses its terms many times is still known", () => {
  const doubled = looping((_, n) => Array.from({ length: 12 }).reduce((value) => value.add(value), n));
  const plain = looping((_, n) => n);
  expect(costOf(doubled, 1000, 1) / costOf(plain, 1000 * 2 ** 12, 1)).toBeCloseTo(1);
});

test("one model gives each launch its own cost, whatever came before", () => {
  const cost = costModel(churn, 4);
  // The second pair has the same hash as the first.
  const launches = [[5, 1], [5 + 2 ** 30, 1], [5, 2], ...Array.from({ length: 300 }, (_, at) => [at, 1])];
  for (const [rounds, workgroups] of [...launches, ...launches])
    expect(cost(Uint32Array.of(rounds), [workgroups, 1, 1])).toBe(costOf(churn, rounds, workgroups));
});
