import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { afterAll, describe, expect, test } from "vitest";
import { loadModel } from "../src/index.js";
import { float, model, node } from "./build.js";
import { expectLikePeer, oneNode, runHere, seeded } from "./transformer-cases.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());
const { floats, whole } = seeded(2);
const bytes = (...shape) => whole("u8", shape, 256);

function product({ bits, block, k, rows, zeros, bias }, more = {}) {
  const { floats, whole } = seeded(k);
  const bytes = (...shape) => whole("u8", shape, 256);
  const [n, blocks] = [37, Math.ceil(k / block)];
  const scales = floats(n, blocks);
  scales.data.forEach((scale, at) => (scales.data[at] = scale / 2 ** bits));
  const zeroPoints = { packed: bytes(n, Math.ceil((blocks * bits) / 8)), float: floats(n, blocks) }[zeros];
  const inputs = [
    floats(1, rows, k),
    bytes(n, blocks, (block * bits) / 8),
    scales,
    zeroPoints,
    undefined,
    bias && floats(n),
  ];
  const attributes = { K: k, N: n, bits, block_size: block, ...more };
  return oneNode("com.microsoft.MatMulNBits", inputs, attributes, { constants: [1, 2, 3, 5] });
}

test.each([
  { bits: 4, block: 32, k: 96, rows: 1 },
  { bits: 4, block: 16, k: 43, rows: 1, zeros: "packed", bias: true },
  { bits: 4, block: 128, k: 600, rows: 7, zeros: "float" },
  { bits: 8, block: 32, k: 70, rows: 7 },
  { bits: 8, block: 64, k: 128, rows: 1, zeros: "packed" },
  { bits: 2, block: 32, k: 160, rows: 1, zeros: "packed" },
])("MatMulNBits %o", (form) => expectLikePeer(runtime, product(form)));

test("accuracy_level changes no bit", async () => {
  const form = { bits: 4, block: 32, k: 96, rows: 1 };
  expect(await runHere(runtime, product(form, { accuracy_level: 4 }))).toEqual(
    await runHere(runtime, product(form)),
  );
});

test.each([
  [4, false],
  [4, true],
  [8, true],
])("GatherBlockQuantized of %i bits, with zero points: %s", (bits, hasZeros) => {
  const inputs = [
    bytes(9, 6 * bits),
    whole("i64", [2, 3], 9, -9),
    floats(9, 3),
    hasZeros && bytes(9, Math.ceil((3 * bits) / 8)),
  ];
  return expectLikePeer(
    runtime,
    oneNode("com.microsoft.GatherBlockQuantized", inputs, { bits, block_size: 16 }, { constants: [0, 2, 3] }),
  );
});

const PACKED_TYPES = { u8: 21, i8: 22 };

/** The same codes in 4 bits. */
function packed({ type, shape, data }) {
  const pairs = Uint8Array.from(
    { length: Math.ceil(data.length / 2) },
    (_, at) => (data[2 * at] & 15) | ((data[2 * at + 1] ?? 0) << 4),
  );
  return { type: PACKED_TYPES[type], shape, data: pairs };
}

const nibbles = (type, shape) => (type === "i8" ? whole(type, shape, 8, -8) : whole(type, shape, 16));

test.each([
  ["u8", false],
  ["i8", false],
  ["i8", true],
])("GatherBlockQuantized of 4-bit %s, with zero points: %s", (type, hasZeros) => {
  const inputs = [
    packed(nibbles(type, [9, 48])),
    whole("i64", [2, 3], 9),
    floats(9, 3),
    hasZeros && packed(nibbles(type, [9, 3])),
  ];
  return expectLikePeer(
    runtime,
    oneNode("com.microsoft.GatherBlockQuantized", inputs, { block_size: 16 }, { constants: [0, 2, 3] }),
  );
});

describe("dequantised weights", () => {
  const READERS = {
    MatMul: [{ x: floats(2, 3, 21) }, [node("MatMul", ["x", "w"], "y")]],
    Gemm: [
      { x: floats(10, 3), c: floats(21) },
      [node("Gemm", ["x", "w", "c"], "y", { transA: 1, transB: 1, alpha: 0.3, beta: float(2) })],
    ],
    Gather: [{ x: whole("i64", [2, 2], 21, -21) }, [node("Gather", ["w", "x"], "y")]],
    Transpose: [{ x: floats(1, 10) }, [node("Transpose", ["w"], "t"), node("MatMul", ["x", "t"], "y")]],
    Add: [{ x: floats(10) }, [node("Add", ["w", "x"], "y")]],
  };
  const SCALES = {
    "the tensor": [[], {}],
    rows: [[21], { axis: 0 }],
    columns: [[10], { axis: -1 }],
    "blocks of rows": [[3, 10], { axis: 0, block_size: 8 }],
    "blocks of columns": [[21, 4], { axis: 1, block_size: 3 }],
  };

  test.each([
    ["MatMul", "the tensor", "u8", 8, true],
    ["MatMul", "columns", "i8", 8, true],
    ["MatMul", "rows", "i8", 4, true],
    ["MatMul", "blocks of rows", "u8", 4, true],
    ["MatMul", "blocks of columns", "u8", 4, false],
    ["Gemm", "blocks of columns", "i8", 4, true],
    ["Gather", "the tensor", "u8", 4, true],
    ["Gather", "rows", "i8", 8, true],
    ["Transpose", "rows", "i8", 8, true],
    ["Add", "the tensor", "i8", 4, false],
  ])(
    "%s with scales for %s, of %s in %i bits, has the bits of its nodes",
    async (reader, scaling, type, bits, isDecodedInLoads) => {
      const [[feeds, readers], [shape, attributes]] = [READERS[reader], SCALES[scaling]];
      const [codes, zeros, scales] = [nibbles(type, [21, 10]), nibbles(type, shape), floats(...shape)];
      const nodes = [node("DequantizeLinear", ["codes", "scales", "zeros"], "w", attributes), ...readers];
      const made = (given, initializers) => ({
        feeds: given,
        bytes: model({ nodes, inputs: given, initializers, outputs: ["y"] }),
      });
      const stored = bits === 4 ? packed : (tensor) => tensor;
      const constant = made(feeds, { codes: stored(codes), zeros: stored(zeros), scales });
      await expectLikePeer(runtime, constant);
      expect(await runHere(runtime, constant)).toEqual(
        await runHere(runtime, made({ ...feeds, codes }, { zeros, scales })),
      );
      using loaded = await loadModel(runtime, constant.bytes);
      expect(loaded.nodes.every(({ operator }) => operator !== "DequantizeLinear")).toBe(isDecodedInLoads);
    },
  );

  test("any other use of 4-bit codes is refused", async () => {
    const { bytes } = oneNode(
      "QuantizeLinear",
      [floats(4), floats(), packed(nibbles("i8", []))],
      {},
      { constants: [1, 2] },
    );
    await expect(loadModel(runtime, bytes)).rejects.toThrow("the type i4");
  });
});
