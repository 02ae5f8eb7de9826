import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { afterAll, expect, test } from "vitest";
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
