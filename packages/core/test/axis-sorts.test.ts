// The sorts, through each of their kernels, and against NumPy and PyTorch's orders.

import { isLong } from "@samebit/drivers";
import { hasOracle, oracle } from "@samebit/oracle";
import { describe, expect, test } from "vitest";
import { argsort, flip, inferTypes, sort, transpose, zeros, type Runtime } from "../src/index.js";
import { disguised, draw, expectBits, host, KINDS, prepare, type Problem } from "./axis-checks.js";
import { fromLines, ranking } from "./axis-oracle.js";
import { checking, compiled } from "./backends.js";

const EDGES = [NaN, Infinity, -Infinity, 0, -0, 1e-45, -1e-45, 5e-324, 1, -1, 1 + 2 ** -40, -1 - 2 ** -40];
const edges: Problem["values"] = (_, random) => EDGES[Math.floor(random() * EDGES.length)] ?? 0;

function ascendingOrder(line: readonly number[]): number[] {
  const order = (a = 0, b = 0): number =>
    Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || Number(a > b) - Number(a < b);
  return [...line.keys()].sort((a, b) => order(line[a], line[b]));
}

async function checkSort(runtime: Runtime, problem: Problem & { axis: number }, descending = false) {
  const { x, lines, label } = await prepare(runtime, problem);
  const { axis } = problem;
  const orders = lines.map(descending ? ranking : ascendingOrder);
  const sorted = orders.map((order, line) => order.map((at) => lines[line]?.[at] ?? 0));
  await expectBits(argsort(x, axis, { descending }), fromLines(orders, x.shape, axis), `argsort of ${label}`);
  await expectBits(sort(x, axis, { descending }), fromLines(sorted, x.shape, axis), `sort of ${label}`);
}

describe.each(KINDS)("on %s", (_, kind) => {
  test("short and long lines, along any axis and in either direction", async () => {
    const runtime = await disguised(compiled.plugin, kind);
    for (const length of [1, 23, 33, 65, 1000]) {
      await checkSort(runtime, { shape: [3, length], axis: 1 });
      await checkSort(runtime, { shape: [3, length], axis: 1, values: edges });
      await checkSort(runtime, { shape: [3, length], axis: 1, values: edges }, true);
    }
    await checkSort(runtime, { shape: [2, 70, 5], axis: 1 });
    await checkSort(runtime, { shape: [70, 5], axis: 1, view: (x) => flip(transpose(x)) });
    // Cores share a line from 65,536 elements on.
    const length = kind.serialLanes ? 66001 : 5001;
    await checkSort(runtime, {
      shape: [length],
      axis: 0,
      values: (_, random) => Math.floor(random() * 5000),
    });
  });

  // Radix passes differ by type, and merges only by the width of an entry.
  const types = ["f64", "f16", "bf16", "i32", "u32", "i8", "u8", "bool"] as const;
  test.each(types.slice(0, kind.serialLanes || isLong ? undefined : 1))("%s", async (dtype) => {
    const runtime = await disguised(compiled.plugin, kind);
    await checkSort(runtime, { shape: [2, 301], axis: 1, dtype });
    if (dtype.includes("f")) await checkSort(runtime, { shape: [2, 301], axis: 1, dtype, values: edges });
  });

  test.runIf(isLong)("operands past the binding limit", async () => {
    const limits = { maxBindingBytes: 2 ** 18, bindingAlignmentBytes: 256 };
    const runtime = await disguised(compiled.plugin, { ...kind, limits });
    await checkSort(runtime, {
      shape: [33001],
      axis: 0,
      dtype: "f64",
      values: (_, random) => Math.floor(random() * 900),
    });
    await checkSort(runtime, { shape: [120, 300], axis: 0, dtype: "f64" });
  });

  test("no race, no read of unwritten memory and no stray access", async () => {
    const runtime = await disguised(checking.plugin, kind);
    for (const length of [5, 70]) await checkSort(runtime, { shape: [2, length], axis: 1 });
  });
});

test.runIf(hasOracle)("the order is NumPy's stable one, with its NaN and zeros", async () => {
  const x = draw(host, "f64", [5, 40], edges);
  for (const axis of [0, -1]) {
    const code = `np.sort(x, axis, kind="stable"), np.argsort(x, axis, kind="stable")`;
    const [values, indices] = await oracle(code, { x, axis });
    await expectBits(sort(x, axis), values.values, "sort");
    await expectBits(argsort(x, axis), indices.values, "argsort");
  }
});

test("shapes, types and refusals", async () => {
  expect(await sort(zeros(host, [2, 0])).read()).toHaveLength(0);
  expect(inferTypes("argsort", [{ dtype: "f16", shape: [2, 3] }, 0])).toEqual([
    { dtype: "i32", shape: [2, 3] },
  ]);
  expect(() => sort(zeros(host, []))).toThrow("sort: a tensor of rank 0 has no axis -1");
});
