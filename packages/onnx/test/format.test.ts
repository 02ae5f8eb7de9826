// What a file may hold: tensors in each form, constants, opsets, names and functions.

import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { AttributeProto_AttributeType as Kind } from "onnx-buf";
import { afterAll, describe, expect, test } from "vitest";
import { decodeModel } from "../dist/format/decode.js";
import { loadModel } from "../dist/index.js";
import { float, graph, host, model, node, TYPE_CODES } from "./build.js";
import { runPeer } from "./peer.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

const x = host("f32", [3], [1, -2, 4]);
const yes = host("bool", [], [1]);

async function run(bytes, inputs = {}) {
  using loaded = await loadModel(runtime, bytes);
  const outputs = Object.entries(await loaded.run(inputs));
  return Object.fromEntries(
    await Promise.all(outputs.map(async ([name, y]) => [name, [...(await y.read())]])),
  );
}

const refusal = (code, text) => ({ name: "OnnxError", code, message: expect.stringContaining(text) });
const expectRefused = (bytes, code, text) =>
  expect(loadModel(runtime, bytes)).rejects.toMatchObject(refusal(code, text));

const ofX = (nodes, others = {}) => model({ inputs: { x }, nodes, outputs: ["y"], ...others });
const holding = (fields) =>
  model({ outputs: [], fields: { graph: { ...graph({ nodes: [], outputs: ["y"] }), ...fields } } });
const tensor = (type, dims, data) => ({
  name: "y",
  dataType: TYPE_CODES[type] ?? type,
  dims: dims.map(BigInt),
  ...data,
});

describe("tensors", () => {
  test.each([
    ["f32", { floatData: [1.5, -0] }, [1.5, -0]],
    ["f64", { doubleData: [0.1, 1e300] }, [0.1, 1e300]],
    ["f16", { int32Data: [0x3c00, 0xfbff] }, [1, -65504]],
    ["bf16", { int32Data: [0x3f80, 0xc040] }, [1, -3]],
    ["i64", { int64Data: [-5n, 70_000n] }, [-5, 70_000]],
    ["i32", { int32Data: [-(2 ** 31), 7] }, [-(2 ** 31), 7]],
    ["u32", { uint64Data: [4_000_000_000n, 1n] }, [4_000_000_000, 1]],
    ["i8", { int32Data: [-128, 127] }, [-128, 127]],
    ["u8", { int32Data: [255, 0] }, [255, 0]],
    ["bool", { int32Data: [1, 0] }, [1, 0]],
    ["bool", { rawData: Uint8Array.of(0, 200) }, [0, 1]],
  ])("%s in its own field", async (type, data, y) => {
    expect(await run(holding({ initializer: [tensor(type, [2], data)] }))).toEqual({ y });
  });

  test("raw data is read at any alignment", async () => {
    const bytes = model({ nodes: [], initializers: { y: host("f64", [2], [0.1, 3]) }, outputs: ["y"] });
    for (let offset = 0; offset < 8; offset++) {
      const shifted = Buffer.concat([new Uint8Array(offset), bytes]).subarray(offset);
      expect(await run(shifted)).toEqual({ y: [0.1, 3] });
    }
  });

  test("a list may have a field for each value, or be packed in parts", async () => {
    const bytesOf = (...values) => [...new Uint8Array(Float32Array.from(values).buffer)];
    const floats = [0x25, ...bytesOf(1), 0x22, 8, ...bytesOf(2, 3), 0x25, ...bytesOf(4)];
    const integers = [0x38, 1, 0x3a, 2, 2, 3, 0x38, 4];
    for (const [type, data] of Object.entries({ f32: floats, i64: integers })) {
      // The dims, the type and the name, as an initializer of a second graph, which protobuf merges into the first.
      const fields = [0x08, 4, 0x10, TYPE_CODES[type], 0x42, 1, 121, ...data];
      const more = Uint8Array.of(0x3a, fields.length + 2, 0x2a, fields.length, ...fields);
      expect(await run(Buffer.concat([holding({}), more]))).toEqual({ y: [1, 2, 3, 4] });
    }
  });

  test("4-bit values stay packed, from either field", () => {
    for (const data of [{ int32Data: [0xf1, 0x07] }, { rawData: Uint8Array.of(0xf1, 0x07) }]) {
      const { initializers } = decodeModel(holding({ initializer: [tensor(22, [3], data)] })).model.graph;
      const { type, shape, bytes } = initializers.get("y");
      expect([type, shape, [...bytes.subarray()]]).toEqual(["i4", [3], [0xf1, 0x07]]);
    }
  });

  const sparse = (shape, indices, dims = [2, 3]) => ({
    values: tensor("f32", [2], { floatData: [5, 6] }),
    indices: tensor("i64", shape, { int64Data: indices.map(BigInt) }),
    dims: dims.map(BigInt),
  });

  test("a sparse initializer has positions or coordinates", async () => {
    for (const stored of [sparse([2], [1, 5]), sparse([2, 2], [0, 1, 1, 2])])
      expect(await run(holding({ sparseInitializer: [stored] }))).toEqual({ y: [0, 5, 0, 0, 0, 6] });
  });

  test.each([
    ["damaged", "outside its shape", sparse([2], [1, 6])],
    ["damaged", "outside its shape", sparse([2, 2], [0, 1, 0, 3])],
    ["damaged", "out of order", sparse([2], [1, 1])],
    ["damaged", "do not match", sparse([1], [1])],
    ["too-large", "sparse", sparse([2], [1, 5], [40_000, 40_000])],
  ])("a sparse initializer is %s: %s", (code, text, stored) =>
    expectRefused(holding({ sparseInitializer: [stored] }), code, text),
  );

  test.each([
    ["damaged", "needs 12 bytes of data, and has 8", tensor("f32", [3], { floatData: [1, 2] })],
    ["damaged", "needs 4 bytes of data, and has 0", tensor("f32", [], { int32Data: [1] })],
    ["damaged", "needs 8 bytes of data, and has 16", tensor("i64", [1], { int64Data: [1n, 2n] })],
    ["damaged", "needs 8000000000 bytes", tensor("f32", [2e9], {})],
    ["damaged", "the shape [-1]", tensor("f32", [-1], {})],
    ["damaged", "has no type", tensor(0, [0], {})],
    ["too-large", "limit of 2147483647 elements", tensor("f32", [2 ** 40, 2 ** 40], {})],
    ["too-large", "limit of 2147483647 elements", tensor("f32", [0, 2 ** 62], {})],
    ["unsupported", "more than 8 axes", tensor("f32", Array(9).fill(0), {})],
    ["unsupported", "the type element type 99", tensor(99, [0], {})],
  ])("a tensor is %s: %s", (code, text, stored) =>
    expectRefused(holding({ initializer: [stored] }), code, text),
  );

  test("Constant takes each of its forms", async () => {
    const sparseValue = {
      name: "sparse_value",
      type: Kind.SPARSE_TENSOR,
      sparseTensor: sparse([2], [0, 2], [3]),
    };
    const nodes = [
      node("Constant", [], "a", { value: x }),
      node("Constant", [], "b", { value_int: -3 }),
      node("Constant", [], "c", { value_ints: [1, 2] }),
      node("Constant", [], "d", { value_float: 0.5 }),
      node("Constant", [], "e", { value_floats: [0.25, 8] }),
      { ...node("Constant", [], "f"), attribute: [sparseValue] },
    ];
    const expected = { a: [1, -2, 4], b: [-3], c: [1, 2], d: [0.5], e: [0.25, 8], f: [5, 0, 6] };
    expect(await run(model({ nodes, outputs: [..."abcdef"] }))).toEqual(expected);
    await expectRefused(
      ofX([node("Constant", [], "y", { value_strings: ["a"] })]),
      "unsupported",
      "type string",
    );
    await expectRefused(ofX([node("Constant", [], "y")]), "damaged", "must have one attribute");
  });

  test("an input that has an initializer is a constant", async () => {
    const bytes = ofX([node("Add", ["x", "w"], "y")], { inputs: { x, w: x }, initializers: { w: x } });
    expect(await run(bytes, { x })).toEqual({ y: [2, -4, 8] });
  });
});

describe("opsets", () => {
  test("ai.onnx is the default domain", async () => {
    const nodes = [node("ai.onnx.Neg", ["x"], "a"), node("Abs", ["a"], "y")];
    const fields = { opsetImport: [{ domain: "ai.onnx", version: 7n }] };
    expect(await run(ofX(nodes, { fields }), { x })).toEqual({ y: [1, 2, 4] });
  });

  test.each([6, 28])(
    "one error lists opset %i and all else that is missing, before any work",
    async (opset) => {
      const branch = graph({ nodes: [node("acme.Inner", ["x"], "inner")], outputs: ["inner"] });
      const bytes = model({
        opset,
        inputs: { x, words: { type: 8 } },
        initializers: { yes, short: { type: 5, shape: [1], data: new Int16Array(1) } },
        nodes: [
          node("Frobnicate", ["x"], "a"),
          // As opset 1 had it.
          node("Cast", ["a"], "b", { to: "FLOAT" }),
          node("If", ["yes"], "y", { then_branch: branch, else_branch: branch }),
        ],
        outputs: ["y"],
      });
      // It would fail otherwise if it touched this runtime.
      const error = await loadModel(undefined, bytes).catch((thrown) => thrown);
      expect(error.code).toBe("unsupported");
      expect(error.message.split("\n- ").slice(1)).toEqual([
        `opset ${opset} (7 to 27 are supported)`,
        "the type string",
        "the type i16",
        'the operator "Frobnicate"',
        'the operator "acme.Inner"',
      ]);
    },
  );
});

const branching = (nodes, output, result = "y") => {
  const branch = graph({ nodes, outputs: [output] });
  return node("If", ["yes"], result, { then_branch: branch, else_branch: branch });
};

describe("names", () => {
  const withYes = (nodes) => ofX(nodes, { initializers: { yes } });

  test("nodes are sorted, by what their subgraphs need too", async () => {
    const bytes = withYes([
      node("Add", ["b", "a"], "y"),
      branching([node("Add", ["d", "a"], "c"), node("Abs", ["x"], "d")], "c", "b"),
      node("Neg", ["x"], "a"),
    ]);
    expect(await run(bytes, { x })).toEqual({ y: [-1, 6, -4] });
  });

  test("a subgraph may reuse a later name, and its initializer may hide an earlier one", async () => {
    const branch = graph({
      nodes: [node("Neg", ["x"], "y")],
      initializers: { x: host("f32", [], [9]) },
      outputs: ["y"],
    });
    const nodes = [
      node("If", ["yes"], "a", { then_branch: branch, else_branch: branch }),
      node("Add", ["a", "x"], "y"),
    ];
    expect(await run(withYes(nodes), { x })).toEqual({ y: [-8, -11, -5] });
  });

  test.each([
    ['"z" is used, and never defined', [node("Neg", ["z"], "y")]],
    ['"y" is used, and never defined', [node("Neg", ["x"], "z")]],
    ['"z" is used, and never defined', [branching([node("Neg", ["z"], "a")], "a")]],
    [
      '"a" is used, and never defined',
      [branching([node("Neg", ["x"], "a")], "a", "b"), node("Neg", ["a"], "y")],
    ],
    ['"y" is defined twice', [node("Neg", ["x"], "y"), node("Abs", ["x"], "y")]],
    ['"x" is defined twice', [node("Neg", ["yes"], "x"), node("Abs", ["x"], "y")]],
    ['"a" is defined twice', [branching([node("Neg", ["x"], "a"), node("Abs", ["x"], "a")], "a")]],
    [
      '"a" is defined twice: in a subgraph',
      [node("Neg", ["x"], "a"), branching([node("Abs", ["x"], "a")], "a")],
    ],
    ["has a cycle", [node("Neg", ["y"], "y")]],
    ["has a cycle", [node("Neg", ["x"], "y"), node("Neg", ["a"], "b"), node("Neg", ["b"], "a")]],
    ["has a cycle", [branching([node("Neg", ["y"], "a")], "a")]],
  ])("%s", (text, nodes) => expectRefused(withYes(nodes), "damaged", text));
});

describe("functions", () => {
  const imports = (opset) => [
    { domain: "", version: BigInt(opset) },
    { domain: "local", version: 1n },
  ];
  const define = (name, input, output, nodes, more = {}) => ({
    ...{ domain: "local", name, input, output, node: nodes, opsetImport: imports(21) },
    ...more,
  });
  const referring = (plain, name, refAttrName, type = Kind.FLOAT) => ({
    ...plain,
    attribute: [...plain.attribute, { name, refAttrName, type }],
  });
  const calling = (nodes, functions, outputs = ["y"]) =>
    ofX(nodes, { outputs, initializers: { yes }, fields: { functions, opsetImport: imports(21) } });
  const leaky = referring(node("LeakyRelu", ["a"], "b"), "alpha", "slope");

  test("nested calls, references, defaults, overloads and subgraphs agree with onnxruntime", async () => {
    const inner = referring(node("local.Leaky", ["x"], "inner"), "slope", "outer");
    const functions = [
      define("Leaky", ["a"], ["b"], [leaky], {
        attributeProto: [{ name: "slope", type: Kind.FLOAT, f: 0.5 }],
      }),
      define("Leaky", ["a"], ["b"], [leaky], { overload: "bare", attribute: ["slope"] }),
      define("Branch", ["x", "yes"], ["y"], [branching([inner], "inner")], { attribute: ["outer"] }),
    ];
    const nodes = [
      node("local.Leaky", ["x"], "b"),
      node("local.Leaky", ["b"], "a", { slope: float(3) }),
      { ...node("local.Leaky", ["x"], "c"), overload: "bare" },
      node("local.Branch", ["a", "yes"], "y", { outer: 0.25 }),
    ];
    const bytes = calling(nodes, functions, [..."abcy"]);
    const expected = Object.entries(await runPeer(bytes, { x })).map(([name, { data }]) => [name, [...data]]);
    const found = await run(bytes, { x });
    expect(found).toEqual(Object.fromEntries(expected));
    expect([..."bacy"].map((name) => found[name][1])).toEqual([-1, -3, Math.fround(-0.02), -0.75]);
  });

  test("a function has its own opset", async () => {
    // Before opset 11, the bounds are attributes.
    const old = define("Old", ["a"], ["b"], [node("Clip", ["a"], "b", { max: float(2) })], {
      opsetImport: imports(9),
    });
    expect(await run(calling([node("local.Old", ["x"], "y")], [old]), { x })).toEqual({ y: [1, -2, 2] });
    const tooOld = { ...old, opsetImport: imports(6) };
    await expectRefused(calling([node("local.Old", ["x"], "y")], [tooOld]), "unsupported", "opset 6");
  });

  test("inputs and outputs may be left out, and an output may be an input or a constant", async () => {
    const nodes = [
      node("Clip", ["a", "low", "high"], "b"),
      referring(node("Constant", [], "high"), "value_float", "top"),
    ];
    const functions = [define("Many", ["a", "low"], ["b", "a", "b", "high", "b"], nodes)];
    const call = node("local.Many", ["x"], ["p", "q", "r", "s"], { top: 0.5 });
    const bytes = calling([call, node("local.Many", ["x", ""], ["", "t"], { top: 0.5 })], functions, [
      ..."pqrst",
    ]);
    const [clipped, same] = [
      [0.5, -2, 0.5],
      [1, -2, 4],
    ];
    expect(await run(bytes, { x })).toEqual({ p: clipped, q: same, r: clipped, s: [0.5], t: same });
  });

  test("a graph that is passed in sees the caller's values", async () => {
    const choice = ["then_branch", "else_branch"].reduce(
      (plain, name) => referring(plain, name, "body", Kind.GRAPH),
      node("If", ["x"], "out"),
    );
    const body = graph({ nodes: [node("Neg", ["x"], "out")], outputs: ["out"] });
    const bytes = calling(
      [node("local.Run", ["yes"], "y", { body })],
      [define("Run", ["x"], ["out"], [choice])],
    );
    expect(await run(bytes, { x })).toEqual({ y: [-1, 2, -4] });
  });

  const forward = (name, next) => define(name, ["a"], ["b"], [node(next, ["a"], "b")]);
  const chain = Array.from({ length: 40 }, (_, at) => forward(`F${at || ""}`, `local.F${at + 1}`));

  test.each([
    ["damaged", '"F" calls itself', [forward("F", "local.G"), forward("G", "local.F")]],
    ["damaged", '"F" is defined twice', [forward("F", "Neg"), forward("F", "Abs")]],
    ["damaged", "more inputs or outputs", [define("F", [], ["b"], [])]],
    ["damaged", '"x" is used, and never defined', [define("F", ["a"], ["b"], [node("Neg", ["x"], "b")])]],
    ["too-large", "nested more than 32 deep", chain],
    ["unsupported", 'the operator "Absent"', [forward("F", "Absent")]],
  ])("a call is %s: %s", (code, text, functions) =>
    expectRefused(calling([node("local.F", ["x"], "y")], functions), code, text),
  );
});
