// The quantised operators against onnxruntime, in the forms that the node tests leave out.

import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { afterAll, describe, expect, test } from "vitest";
import { loadModel } from "../src/index.js";
import { float, host, model, node, TYPE_CODES } from "./build.js";
import { runPeer } from "./peer.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

let state = 1;
const uniform = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
const draw = (type, shape, least, most) =>
  host(
    type,
    shape,
    Array.from({ length: shape.reduce((a, b) => a * b, 1) }, () => least + uniform() * (most - least)),
  );
const u8 = (...shape) => draw("u8", shape, 0, 256);
// Without VNNI, onnxruntime's products saturate on weights of more than 7 bits.
const i8 = (...shape) => draw("i8", shape, -64, 64);
const f32 = (...shape) => draw("f32", shape, -3, 5);
const i32 = (...shape) => draw("i32", shape, -2000, 2000);
const scale = (...shape) => draw("f32", shape, 0.01, 0.02);
const scalar = (type, value) => host(type, [], [value]);
/** Any other input is an initializer. */
const fed = (tensor) => ({ ...tensor, isFed: true });

function single(operator, given, attributes, outputs = ["y"]) {
  const named = given.map((tensor, at) => [tensor ? `x${at}` : "", tensor]);
  const some = (isFed) =>
    Object.fromEntries(named.filter(([, tensor]) => tensor && Boolean(tensor.isFed) === isFed));
  const nodes = [
    node(
      operator,
      named.map(([name]) => name),
      outputs,
      attributes,
    ),
  ];
  return {
    bytes: model({ nodes, inputs: some(true), initializers: some(false), outputs }),
    inputs: some(true),
  };
}

async function run({ bytes, inputs }) {
  using loaded = await loadModel(runtime, bytes);
  return await loaded.run(inputs);
}

/** `tolerance` is absolute. */
async function expectAsPeer(built, tolerance = 0) {
  const [actual, expected] = [await run(built), await runPeer(built.bytes, built.inputs)];
  for (const [name, { type, shape, data }] of Object.entries(expected)) {
    expect([actual[name].dtype, actual[name].shape]).toEqual([type, shape]);
    const values = await actual[name].read();
    if (tolerance === 0) expect(values).toEqual(data);
    else
      expect(Math.max(...Array.from(values, (value, at) => Math.abs(value - data[at])))).toBeLessThanOrEqual(
        tolerance,
      );
  }
}

const coded = (tensor) => [fed(tensor), scale(), scalar(tensor.type, 20)];
const into = (step, type = "u8") => [scalar("f32", step), scalar(type, 101)];
const WINDOW = { pads: [1, 0, 2, 1], strides: [2, 1], dilations: [1, 2] };

// prettier-ignore
test.each([
  ["QuantizeLinear", "along an axis, to i8", [fed(f32(2, 3, 5)), scale(5), i8(5)], { axis: -1 }],
  ["QuantizeLinear", "in blocks, the last one short", [fed(f32(3, 7)), scale(3, 3), u8(3, 3)], { block_size: 3 }],
  ["QuantizeLinear", "of ties and infinities", [fed(host("f32", [6], [0.5, 1.5, -2.5, 1e10, Infinity, -Infinity])), scalar("f32", 1), scalar("i8", 3)]],
  ["DequantizeLinear", "in blocks down the rows", [fed(i8(6, 2)), scale(2, 2), i8(2, 2)], { axis: 0, block_size: 3 }],
  ["DequantizeLinear", "of i32", [fed(i32(4)), scale(4)], { axis: 0 }],
  ["MatMulInteger", "with a zero point for each column", [fed(u8(2, 5, 70)), i8(70, 67), fed(u8()), i8(67)]],
  ["MatMulInteger", "of u8 weights", [fed(u8(5, 8)), u8(8, 3), fed(u8()), u8()]],
  ["MatMulInteger", "of two i8 inputs", [fed(i8(2, 3, 8)), fed(i8(2, 8, 3)), i8(), fed(i8())]],
  ["MatMulInteger", "of a vector, with no zero points", [fed(u8(8)), u8(8, 3)]],
  ["MatMulInteger", "by a vector", [fed(u8(3, 8)), i8(8), u8(), i8()]],
  ["QLinearMatMul", "with a scale for each column", [...coded(u8(5, 8)), i8(8, 3), scale(3), i8(3), ...into(0.1)]],
  ["com.microsoft.QGemm", "transposed, to codes", [...coded(u8(8, 5)), i8(3, 8), scale(3), i8(3), i32(3), ...into(0.1)], { transA: 1, transB: 1, alpha: float(2) }],
  ["com.microsoft.QGemm", "to floats", [...coded(u8(5, 8)), i8(8, 3), scale(), i8(), i32(5, 1)]],
  ["ConvInteger", "padded with a zero point that is an input", [fed(u8(2, 3, 6, 7)), u8(4, 3, 3, 2), fed(u8()), u8()], WINDOW],
  ["ConvInteger", "along three axes", [fed(u8(1, 2, 3, 4, 3)), u8(2, 2, 2, 1, 2), u8()], { auto_pad: "SAME_UPPER" }],
  ["QLinearConv", "in groups, with a bias", [...coded(u8(2, 4, 6, 7)), i8(6, 2, 3, 2), scale(6), host("i8", [6], Array(6).fill(0)), ...into(0.1), i32(6)], { ...WINDOW, group: 2 }],
  ["QLinearConv", "depthwise", [...coded(i8(1, 3, 9)), i8(3, 1, 3), scale(3), host("i8", [3], [0, 0, 0]), ...into(0.05, "i8")], { group: 3, pads: [1, 1] }],
])("%s %s has onnxruntime's bits", (operator, _, inputs, attributes) => expectAsPeer(single(operator, inputs, attributes)));

// onnxruntime folds the scales together, or reads a table, so a code may be its neighbour.
// prettier-ignore
test.each([
  ["MatMulIntegerToFloat", [fed(u8(5, 8)), i8(8, 3), fed(scale()), scale(3), fed(u8()), i8(3), f32(3)], {}, 1e-6],
  ["DynamicQuantizeMatMul", [fed(f32(2, 5, 8)), u8(8, 3), scale(), u8(), f32(3)], {}, 1e-5],
  ["QAttention", [fed(u8(2, 5, 8)), i8(8, 24), f32(24), fed(scale()), scale(24), fed(host("i32", [2], [5, 3])), fed(u8()), i8(24)], { num_heads: 2 }, 1e-4],
  ["QLinearAdd", [...coded(u8(2, 9)), ...coded(u8(9)), ...into(0.05)]],
  ["QLinearMul", [...coded(i8(2, 9)), ...coded(i8(2, 1)), ...into(0.05, "i8")]],
  ["QLinearSigmoid", [...coded(u8(18)), ...into(0.01)]],
  ["QLinearLeakyRelu", [...coded(i8(18)), ...into(0.03, "i8")], { alpha: 0.2 }],
  ["QLinearSoftmax", [...coded(u8(2, 3, 4)), scalar("f32", 1 / 256), scalar("u8", 0)], { axis: 1, opset: 11 }],
  ["QLinearAveragePool", [...coded(u8(1, 2, 5, 5)), ...into(0.03)], { kernel_shape: [2, 3], pads: [1, 1, 0, 0] }],
  ["QLinearGlobalAveragePool", [...coded(u8(2, 3, 4, 5)), ...into(0.02)], { channels_last: 1 }],
  ["QLinearConcat", [...into(0.03), ...coded(u8(2, 3)), ...coded(u8(2, 4))], { axis: 1 }],
  ["QLinearWhere", [fed(host("bool", [3], [1, 0, 1])), ...coded(u8(2, 3)), ...coded(u8(3)), ...into(0.03)]],
])("%s is near onnxruntime", (operator, inputs, attributes, tolerance = 1) =>
  expectAsPeer(single(`com.microsoft.${operator}`, inputs, attributes), tolerance));

test("a zero point for each row of A, and for each channel of weights, is taken out exactly", async () => {
  const [a, b] = [host("u8", [2, 2], [1, 2, 250, 255]), host("u8", [2, 1], [255, 3])];
  const zero = host("u8", [2], [1, 251]);
  const product = await run(single("MatMulInteger", [fed(a), b, zero, scalar("u8", 1)]));
  expect([...(await product.y.read())]).toEqual([2, -246]);
  const [x, w] = [
    { ...b, shape: [1, 1, 2] },
    { ...a, shape: [2, 1, 2] },
  ];
  const convolution = await run(single("ConvInteger", [fed(x), w, scalar("u8", 1), zero]));
  expect([...(await convolution.y.read())]).toEqual([2, -246]);
});

test("QuantizeLinear divides and rounds in the precision that it names", async () => {
  // The quotient is just above 2.5, and in f32 it is that tie.
  const inputs = [fed(scalar("f32", 2.5 + 3 * 2 ** -22)), scalar("f32", 1 + 2 ** -22)];
  const codeIn = async (precision) =>
    (await (await run(single("QuantizeLinear", inputs, { precision }))).y.read())[0];
  expect([await codeIn(TYPE_CODES.f32), await codeIn(TYPE_CODES.f64)]).toEqual([2, 3]);
});

describe("DynamicQuantizeLinear", () => {
  const outputs = ["y", "scale", "zero"];
  test.each([
    ["both signs", f32(3, 700)],
    ["negative values", draw("f32", [3, 700], -9, -1)],
    ["zeros", draw("f32", [3, 700], 0, 0)],
    ["nothing", f32(0, 3)],
  ])("of %s has onnxruntime's bits", (_, x) =>
    expectAsPeer(single("DynamicQuantizeLinear", [fed(x)], {}, outputs)),
  );

  test("is listed as depending on the batch", async () => {
    using loaded = await loadModel(
      runtime,
      single("DynamicQuantizeLinear", [fed(f32(2))], {}, outputs).bytes,
    );
    expect(loaded.batchDependentNodes.map(({ operator }) => operator)).toEqual(["DynamicQuantizeLinear"]);
  });
});

test("a dynamically quantised layer ends in one launch, with the bits of its nodes", async () => {
  const inputs = { x: f32(2, 5, 8) };
  const bytes = model({
    nodes: [
      node("DynamicQuantizeLinear", ["x"], ["codes", "scale", "zero"]),
      node("Mul", ["scale", "wScale"], "scales"),
      node("MatMulInteger", ["codes", "w", "zero", "wZero"], "sums"),
      node("Cast", ["sums"], "floats", { to: 1 }),
      node("Mul", ["floats", "scales"], "scaled"),
      node("Add", ["bias", "scaled"], "y"),
    ],
    inputs,
    initializers: { w: i8(8, 70), wScale: scale(70), wZero: draw("i8", [70], 0, 0), bias: f32(70) },
    outputs: ["y"],
  });
  await expectAsPeer({ bytes, inputs });
  using loaded = await loadModel(runtime, bytes);
  await runtime.finish();
  const before = runtime.statistics().launchesIssued;
  await (await loaded.run(inputs)).y.read();
  // The range of each row, the scale, the codes, and the product.
  expect(runtime.statistics().launchesIssued - before).toBe(4);
});

test("weights stay at one byte each, and go with the model", async () => {
  const { bytes, inputs } = single("MatMulInteger", [fed(u8(8, 256)), u8(256, 512), fed(u8()), u8(512)]);
  await runtime.finish();
  const before = runtime.statistics().usedBytes;
  const loaded = await loadModel(runtime, bytes);
  for (let count = 0; count < 2; count++) (await loaded.run(inputs)).y.dispose();
  await runtime.finish();
  expect(runtime.statistics().usedBytes - before).toBeLessThan(1.1 * 256 * 512);
  loaded.dispose();
  await runtime.finish();
  expect(runtime.statistics().usedBytes).toBe(before);
});

// prettier-ignore
test.each([
  ["QuantizeLinear", [fed(f32(2)), scale()], { output_dtype: 5 }, '"QuantizeLinear" to i16'],
  ["QuantizeLinear", [fed(f32(2, 3)), scale(2)], {}, "input 1 is [2], and must be [3]"],
  ["DequantizeLinear", [fed(u8(2)), scale(), i8()], {}, "input 2 must be u8, and is i8"],
  ["MatMulInteger", [fed(f32(2, 4)), i8(4, 3)], {}, "input 0 must be u8 or i8, and is f32"],
  ["MatMulInteger", [fed(u8(2, 4)), i8(4, 3), u8(), i8(4, 3)], {}, "input 3 is [4, 3], and must broadcast to [1, 3]"],
  ["ConvInteger", [fed(u8(1, 3, 4)), u8(2, 2, 1)], {}, "do not suit [1, 3, 4]"],
])("%s refuses a wrong node (%#)", (operator, inputs, attributes, message) =>
  expect(run(single(operator, inputs, attributes))).rejects.toThrow(message));
