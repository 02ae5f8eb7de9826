import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { afterAll, expect, test } from "vitest";
import { loadModel } from "../dist/index.js";
import { host, model, node, TYPE_CODES } from "./build.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

const FINITE = [1.5, -0, -2, 1e-42, 3e38, -7];
const COLUMN = host("i32", [6, 1], [2, 0, -1, 3, 1, -(2 ** 31)]);

test.each([
  ["a finite table", COLUMN, [0, 1, 2], FINITE, true],
  ["a table with an infinity", COLUMN, [0, 1, 2], FINITE.with(2, Infinity), false],
  ["other classes", COLUMN, [2, 2, 0], FINITE, false],
  ["an index for each class", host("i32", [2, 3], [0, 1, 0, 2, 2, 2]), [0, 1, 2], FINITE, false],
])("a one-hot product with %s has the bits of its nodes", async (_, x, classes, table, isGathered) => {
  const bytes = model({
    nodes: [
      node("Equal", ["classes", "x"], "isChosen"),
      node("Cast", ["isChosen"], "hot", { to: TYPE_CODES.f32 }),
      node("MatMul", ["hot", "table"], "y"),
    ],
    inputs: { x: { type: "i32" } },
    initializers: { classes: host("i32", [1, 3], classes), table: host("f32", [3, 2], table) },
    outputs: ["y"],
  });
  const loaded = await loadModel(runtime, bytes);
  const lines = [];
  const stop = runtime.policy.addReporter(({ line }) => lines.push(line));
  const fused = await (await loaded.run({ x })).y.read();
  stop();
  expect(lines.some((line) => /gather.* window applied/.test(line))).toBe(isGathered);
  // A value within the pattern keeps its nodes apart.
  expect(fused).toEqual(await (await loaded.run({ x }, { outputs: ["y", "hot"] })).y.read());
  loaded.dispose();
});

test.each([
  ["i32", "i64"],
  ["i64", "i32"],
])("with %s indices, the product with a table of %s has the table's type", async (indexType, type) => {
  const bytes = model({
    nodes: [
      node("Equal", ["classes", "x"], "isChosen"),
      node("Cast", ["isChosen"], "hot", { to: TYPE_CODES[type] }),
      node("MatMul", ["hot", "table"], "rows"),
      node("Add", ["rows", "table"], "y"),
    ],
    inputs: { x: { type: indexType } },
    initializers: { classes: host(indexType, [2], [0, 1]), table: host(type, [2, 1], [3, 4]) },
    outputs: ["y"],
  });
  using loaded = await loadModel(runtime, bytes);
  expect(await (await loaded.run({ x: host(indexType, [1, 1], [1]) })).y.toArray()).toEqual([[7], [8]]);
});
