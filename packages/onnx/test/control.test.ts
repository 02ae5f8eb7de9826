import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { afterAll, describe, expect, test, vi } from "vitest";
import { loadModel } from "../dist/index.js";
import { elementwise } from "../dist/operators/elementwise/index.js";
import { graph, host, model, node } from "./build.js";
import { runPeer } from "./peer.js";
import { generator, randomInputs, randomModel } from "./random-graphs.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

const scalar = (type) => ({ type, shape: [] });
const f32 = (...shape) => ({ type: "f32", shape });
const counting = (...shape) =>
  host(
    "f32",
    shape,
    Array.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, at) => at - 3),
  );

async function usedBytes() {
  await runtime.finish();
  return runtime.statistics().usedBytes;
}

/** Every value here is exact, so the peer's must be equal. Nothing may be left on the device. */
async function expectAsPeer(bytes, ...cases) {
  const before = await usedBytes();
  const loaded = await loadModel(runtime, bytes);
  for (const inputs of cases) {
    const [results, expected] = [await loaded.run(inputs), await runPeer(bytes, inputs)];
    expect(Object.keys(results).sort()).toEqual(Object.keys(expected).sort());
    for (const [name, tensor] of Object.entries(results)) {
      expect(tensor.shape, name).toEqual(expected[name].shape);
      expect([...(await tensor.read())], name).toEqual(Array.from(expected[name].data, Number));
      tensor.dispose();
    }
  }
  loaded.dispose();
  expect(await usedBytes()).toBe(before);
}

describe("If", () => {
  const branches = {
    then_branch: graph({ nodes: [node("Add", ["x", "w"], "sum")], outputs: { sum: f32("n") } }),
    else_branch: graph({
      nodes: [node("Concat", ["x", "x"], "twice", { axis: 0 })],
      outputs: { twice: f32("m") },
    }),
  };
  const choosing = (...nodes) =>
    model({
      inputs: { x: f32("n") },
      initializers: { w: host("f32", [1], [10]), zero: host("f32", [], [0]), two: host("i64", [], [2]) },
      nodes: [...nodes, node("If", ["choice"], "y", branches), node("Neg", ["y"], "z")],
      outputs: ["z"],
    });

  test("on a value that the device computes", () =>
    expectAsPeer(
      choosing(
        node("ReduceSum", ["x"], "total", { keepdims: 0 }),
        node("Greater", ["total", "zero"], "choice"),
      ),
      { x: counting(8) },
      { x: host("f32", [8], Array(8).fill(-1)) },
      { x: counting(8) },
    ));

  test("on a shape, which keeps the run in one submission", async () => {
    const bytes = choosing(node("Size", ["x"], "size"), node("Greater", ["size", "two"], "choice"));
    await expectAsPeer(bytes, { x: counting(3) }, { x: counting(2) });
    using loaded = await loadModel(runtime, bytes);
    using x = runtime.tensor([1, 2, 3]);
    (await loaded.run({ x })).z.dispose();
    await runtime.finish();
    const before = runtime.statistics().submissions;
    (await loaded.run({ x })).z.dispose();
    expect(runtime.statistics().submissions).toBe(before + 1);
  });
});

describe("Loop", () => {
  const looping = (inputs, ...condition) =>
    model({
      inputs: { most: scalar("i64"), start: scalar("bool"), x: f32(2), table: f32(9, 2) },
      initializers: { limit: host("f32", [], [20]) },
      nodes: [
        node("Loop", [...inputs, "x"], ["last", "all"], {
          body: graph({
            inputs: { turn: scalar("i64"), going: scalar("bool"), state: f32(2) },
            nodes: [
              node("Gather", ["table", "turn"], "row"),
              node("Add", ["state", "row"], "next"),
              node("Neg", ["next"], "each"),
              ...condition,
            ],
            outputs: { goes: scalar("bool"), next: f32(2), each: f32(2) },
          }),
        }),
      ],
      outputs: ["last", "all"],
    });
  const given = (most, start = 1) => ({
    most: host("i64", [], [most]),
    start: host("bool", [], [start]),
    x: counting(2),
    table: counting(9, 2),
  });
  const counted = node("Identity", ["going"], "goes");
  const untilLimit = [
    node("ReduceMax", ["next"], "top", { keepdims: 0 }),
    node("Less", ["top", "limit"], "goes"),
  ];

  test("counts, also to none", () =>
    expectAsPeer(looping(["most", "start"], counted), given(5), given(0), given(5, 0), given(9)));

  test("stops on its condition, whatever the count", async () => {
    await expectAsPeer(looping(["most", "start"], ...untilLimit), given(2n ** 63n - 1n), given(3));
    await expectAsPeer(looping(["", "start"], ...untilLimit), given(0));
  });

  test("host values that the body reads are uploaded once", async () => {
    const bytes = model({
      inputs: { x: f32(100) },
      initializers: { most: host("i64", [], [4]) },
      nodes: [
        node("Loop", ["most", "", "x"], "y", {
          body: graph({
            inputs: { turn: scalar("i64"), going: scalar("bool"), state: f32(100) },
            nodes: [node("Add", ["state", "x"], "next"), counted],
            outputs: { goes: scalar("bool"), next: f32(100) },
          }),
        }),
      ],
      outputs: ["y"],
    });
    using uploads = vi.spyOn(runtime, "tensor");
    await expectAsPeer(bytes, { x: counting(100) });
    expect(uploads.mock.calls.filter(([data]) => data.length === 100)).toHaveLength(1);
  });

  test("a body that takes from one sequence and adds to another is traced once", async () => {
    const list = { type: "f32", isSequence: true };
    const bytes = model({
      inputs: { x: f32(5, 2) },
      initializers: { most: host("i64", [], [5]) },
      nodes: [
        node("SplitToSequence", ["x"], "rows"),
        node("SequenceEmpty", [], "none"),
        node("Loop", ["most", "", "none"], "all", {
          body: graph({
            inputs: { turn: scalar("i64"), going: scalar("bool"), state: list },
            nodes: [
              node("SequenceAt", ["rows", "turn"], "row"),
              node("Neg", ["row"], "each"),
              node("SequenceInsert", ["state", "each"], "next"),
              counted,
            ],
            outputs: { goes: scalar("bool"), next: list },
          }),
        }),
        node("ConcatFromSequence", ["all"], "y", { axis: 0 }),
      ],
      outputs: ["y"],
    });
    using traces = vi.spyOn(elementwise.Neg, "run");
    await expectAsPeer(bytes, { x: counting(5, 2) });
    expect(traces).toHaveBeenCalledTimes(1);
  });

  test("a count past the limit is refused at once", async () => {
    using loaded = await loadModel(runtime, looping(["most", "start"], counted));
    await expect(loaded.run(given(2n ** 40n))).rejects.toMatchObject({ code: "too-large" });
  });

  test("a cache that grows in the body, and a slice by the turn", () =>
    expectAsPeer(
      model({
        inputs: { x: f32(6) },
        initializers: {
          most: host("i64", [], [4]),
          axes: host("i64", [1], [0]),
          end: host("i64", [1], [2n ** 63n - 1n]),
        },
        nodes: [
          node("Loop", ["most", "", "x"], "y", {
            body: graph({
              inputs: { turn: scalar("i64"), going: scalar("bool"), state: f32("n") },
              nodes: [
                node("Unsqueeze", ["turn", "axes"], "from"),
                node("Slice", ["x", "from", "end"], "rest"),
                node("Concat", ["state", "rest"], "next", { axis: 0 }),
                counted,
              ],
              outputs: { goes: scalar("bool"), next: f32("m") },
            }),
          }),
        ],
        outputs: ["y"],
      }),
      { x: counting(6) },
    ));
});

test("Scan along other axes, in both directions", () =>
  expectAsPeer(
    model({
      inputs: { first: f32(2), a: f32(2, "n"), b: f32("n", 2) },
      nodes: [
        node("Scan", ["first", "a", "b"], ["last", "up", "down"], {
          ...{ num_scan_inputs: 2, scan_input_axes: [-1, 0], scan_input_directions: [0, 1] },
          ...{ scan_output_axes: [1, 0], scan_output_directions: [0, 1] },
          body: graph({
            inputs: { state: f32(2), p: f32(2), q: f32(2) },
            nodes: [
              node("Mul", ["p", "q"], "r"),
              node("Sub", ["r", "state"], "next"),
              node("Neg", ["next"], "s"),
            ],
            outputs: { next: f32(2), r: f32(2), s: f32(2) },
          }),
        }),
      ],
      outputs: ["last", "up", "down"],
    }),
    { first: counting(2), a: counting(2, 5), b: counting(5, 2) },
    { first: counting(2), a: counting(2, 1), b: counting(1, 2) },
  ));

test.each([1, 2, 3])("the random graph %i, on inputs of changing lengths", (seed) => {
  const below = generator(seed);
  return expectAsPeer(randomModel(below, 25), ...Array.from({ length: 3 }, () => randomInputs(below)));
});
