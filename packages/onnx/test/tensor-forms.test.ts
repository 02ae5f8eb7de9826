// Forms that the node tests lack, such as those of opsets 7 to 12, against onnxruntime.

import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { afterAll, expect, test } from "vitest";
import { float, host, model, node, TYPE_CODES } from "./build.js";
import { constant, oneNode, runOnce } from "./one-node.js";
import { runPeer } from "./peer.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

const sequence = (shape, at) =>
  Array.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, index) => at(index));
const floats = (...shape) =>
  host(
    "f32",
    shape,
    sequence(shape, (at) => 3 * Math.sin(at * at + 1)),
  );
const whole = (type, shape, below = 19, least = -9) =>
  host(
    type,
    shape,
    sequence(shape, (at) => ((at * at * 7 + at * 3 + 2) % below) + least),
  );
const list = (...values) => constant(host("i64", [values.length], values));
const scalar = (type, value) => host(type, [], [value]);
const [MOST, LEAST] = [2n ** 63n - 1n, -(2n ** 63n)];

const x = floats(2, 3, 4);
const integers = whole("i64", [2, 3, 4]);
const REDUCTIONS = "Sum Mean Max Min Prod L1 L2 SumSquare LogSumExp"
  .split(" ")
  .map((name) => `Reduce${name}`);

/** Each is `[operator, opset, inputs, attributes, the outputs' types]`. */
const FORMS = [
  ["Clip", 7, [x], { min: -0.5, max: 1.5 }],
  ["Clip", 7, [x], { max: 1.5 }],
  ["Clip", 12, [integers, constant(scalar("i64", 0)), constant(scalar("i64", MOST))]],
  ["Min", 13, [constant(scalar("i64", MOST)), integers]],
  ["Max", 13, [integers, list(LEAST, 0, 1, LEAST)]],
  ["Sum", 8, [x, floats(3, 1), floats(4)]],
  ["Mean", 8, [x, floats(2, 3, 4), x]],
  ["Div", 7, [integers, host("i64", [4], [2, -2, 3, -1])]],
  ["Mod", 10, [floats(3, 4), host("f32", [4], [1e-30, -0.3, 1e-44, 7])], { fmod: 1 }],
  ["Pow", 7, [x, constant(scalar("f32", 3))]],
  ["Pow", 15, [whole("i32", [6], 19, 0), host("f32", [6], [0.5, 2, 1.5, 0, 7, 2.25])]],
  ["PRelu", 7, [x, floats(3, 1)]],
  ["Shrink", 9, [whole("i32", [9])], { bias: 1.5, lambd: 2.5 }],
  [
    "IsInf",
    10,
    [host("f32", [2], [Infinity, -Infinity])],
    { detect_negative: 0, detect_positive: 0 },
    ["bool"],
  ],
  ...["i64", "i32", "bool"].map((type) => ["Cast", 9, [x], { to: TYPE_CODES[type] }, [type]]),
  ["Cast", 9, [whole("i64", [9], 1000, -500)], { to: TYPE_CODES.i8 }, ["i8"]],
  ...REDUCTIONS.map((name) => [name, 11, [x], { axes: [0, -1], keepdims: 0 }]),
  ...REDUCTIONS.slice(0, -1).map((name) => [name, 11, [whole("i32", [2, 3, 4])], { axes: [1] }]),
  ["ReduceSum", 7, [integers]],
  ["ReduceMean", 18, [x, list()], { noop_with_empty_axes: 1 }],
  ["ArgMin", 7, [integers], { axis: 2 }],
  ["CumSum", 11, [integers, constant(scalar("i32", -2))], { reverse: 1, exclusive: 1 }],
  ...["Softmax", "LogSoftmax", "Hardmax"].flatMap((name) =>
    [{}, { axis: 0 }, { axis: -1 }].map((axis) => [name, 11, [x], axis]),
  ),
  ["TopK", 9, [x], { k: 2, axis: 1 }, ["f32", "i64"]],
  ["TopK", 11, [whole("i64", [3, 9], 3), list(5)], { largest: 0 }, ["i64", "i64"]],
  ["Slice", 9, [x], { starts: [1, -3], ends: [1000, -1], axes: [0, 2] }],
  ["Slice", 10, [x, list(MOST, -100), list(LEAST, LEAST), list(2, 1), list(-2, -1)]],
  ["Split", 7, [x], { axis: 2, split: [1, 0, 3] }, ["f32", "f32", "f32"]],
  ["Split", 11, [x], { axis: -1 }, ["f32", "f32"]],
  ["Squeeze", 11, [floats(1, 3, 1)], { axes: [-1] }],
  ["Squeeze", 7, [floats(1, 3, 1)]],
  ["Unsqueeze", 11, [x], { axes: [-1, 1] }],
  ["Flatten", 9, [x], { axis: 3 }],
  ["Concat", 7, [floats(2, 0, 4), x, x], { axis: 1 }],
  ["Expand", 8, [floats(3, 1), list(2, 1, 0)]],
  ["Dropout", 7, [x], { ratio: 0.25 }],
  ["Pad", 7, [x], { pads: [0, 1, -1, 1, -1, 2], value: float(7) }],
  ...["reflect", "edge"].map((mode) => ["Pad", 10, [x], { pads: [0, 2, 1, 0, 1, 3], mode }]),
  ["Pad", 13, [x, list(0, 1, -1, 0, 0, 2)], { mode: "edge" }],
  ["Pad", 11, [integers, list(0, 0, 1, 1, 0, 0), scalar("i64", 77)]],
  ["DepthToSpace", 7, [floats(2, 8, 2, 3)], { blocksize: 2 }],
  ["Gather", 7, [x, constant(scalar("i64", -1))], { axis: 1 }],
  ["GatherElements", 11, [x, whole("i32", [1, 5, 2], 6, -3)], { axis: 1 }],
  ["GatherND", 11, [x, whole("i64", [5, 2], 4, -2)]],
  ["GatherND", 12, [x, whole("i64", [2, 3, 5, 1], 8, -4)], { batch_dims: 2 }],
  ["Scatter", 9, [x, host("i64", [1, 2, 2], [3, 0, 1, 2]), floats(1, 2, 2)], { axis: 2 }],
  ...["add", "mul", "max", "min"].flatMap((reduction) => [
    ["ScatterElements", 18, [x, whole("i64", [2, 11, 3], 6, -3), floats(2, 11, 3)], { axis: 1, reduction }],
    ["ScatterND", 18, [x, whole("i64", [13, 2], 4, -2), floats(13, 4)], { reduction }],
  ]),
  [
    "OneHot",
    11,
    [whole("i64", [2, 3]), constant(scalar("i64", 5)), host("f32", [2], [-1, 4])],
    { axis: 1 },
    ["f32"],
  ],
  ["Trilu", 14, [x, constant(scalar("i64", 1000))], { upper: 0 }],
  ["ReverseSequence", 10, [x, host("i64", [2], [3, 2])], { batch_axis: 0, time_axis: 1 }],
  ["NonZero", 9, [whole("i64", [2, 3, 4], 3, 0)]],
  ["Compress", 9, [integers, host("bool", [2], [0, 1])], { axis: 1 }],
  ["Unique", 11, [whole("i64", [2, 9, 1], 3)], { axis: 1, sorted: 0 }, Array(4).fill("i64")],
];

async function expectAsPeer(built) {
  const [ours, theirs] = await Promise.all([runOnce(runtime, built), runPeer(built.bytes, built.inputs)]);
  expect(ours.map(({ shape }) => shape)).toEqual(Object.values(theirs).map(({ shape }) => shape));
  for (const [at, { data }] of Object.values(theirs).entries()) {
    const expected = Array.from(data, Number);
    const isClose = (value, index) =>
      Math.abs(value - expected[index]) <=
      (data instanceof Float32Array ? 1e-5 * Math.abs(expected[index]) : 0);
    expect(
      Array.from(ours[at].data, (value, index) => (isClose(value, index) ? expected[index] : value)),
    ).toEqual(expected);
  }
}

test.each(FORMS)("%s of opset %i, form %#", (operator, opset, inputs, attributes, types) =>
  expectAsPeer(oneNode(operator, inputs, attributes, { opset, types })),
);

test.each([0, 1])("a sequence is cut, edited and joined, with new_axis %i", (isNewAxis) => {
  const nodes = [
    node("SplitToSequence", ["x"], "parts", { axis: 2, keepdims: 0 }),
    node("SequenceAt", ["parts", "position"], "part"),
    node("SequenceErase", ["parts", "position"], "fewer"),
    node("SequenceInsert", ["fewer", "part", "position"], "more"),
    node("SequenceInsert", ["more", "part"], "most"),
    node("SequenceErase", ["parts"], "shorter"),
    node("SequenceLength", ["shorter"], "length"),
    node("ConcatFromSequence", ["most"], "y", { axis: -1, new_axis: isNewAxis }),
  ];
  const inputs = { x, position: scalar("i64", -3) };
  return expectAsPeer({
    bytes: model({ nodes, inputs, outputs: { y: { type: "f32" }, length: { type: "i64" } } }),
    inputs,
  });
});

test("a sentinel is joined to a length that only the device knows", () => {
  const nodes = [
    node("ReduceSum", ["mask"], "length"),
    node("Concat", ["length", "most"], "ends", { axis: 0 }),
    node("Slice", ["x", "starts", "ends"], "y"),
  ];
  const inputs = { x: floats(4, 3), mask: host("i64", [4], [1, 1, 1, 0]) };
  const declared = { ...inputs, mask: { type: "i64", shape: ["n"] } };
  const initializers = { most: list(MOST), starts: list(0, 1) };
  return expectAsPeer({
    bytes: model({ nodes, inputs: declared, initializers, outputs: { y: { type: "f32" } } }),
    inputs,
  });
});
