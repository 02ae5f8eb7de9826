// onnxruntime's operators over weights of a few bits, with a scale for each block.

import { dequantize, gather, quantizedMatmul, reshape, type ScaleDType, type Tensor } from "@samebit/core";
import { invalidInput, unsupported } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import type { Call } from "../call.js";
import type { Operator } from "../operator.js";
import { asType, indicesOf, lengthOf, optionalFloats, widened } from "./inputs.js";
import { refuseAllBut } from "./refusals.js";

export type Codes = Tensor<"i8" | "u8">;
export type Scales = Tensor<ScaleDType>;

function refuseBits({ attributes }: Node): string | undefined {
  const bits = attributes.int("bits", 4);
  return [2, 4, 8].includes(bits) ? undefined : `with ${bits} bits`;
}

/** Older files hold the scales and the zero points flat. */
function inRows(call: Call, at: number, rows: number): Tensor {
  const given = call.tensor(at);
  if (given.size % Math.max(rows, 1) !== 0) throw invalidInput(`input ${at} cannot be cut into ${rows} rows`);
  return reshape(given, [rows, given.size / Math.max(rows, 1)]);
}

const refuseInProduct = refuseAllBut({
  inputs: 6,
  without: { 4: "g_idx" },
  attributes: ["K", "N", "bits", "block_size", "accuracy_level"],
  defaults: { weight_prepacked: 0 },
});

/** `accuracy_level` allows a less precise product, and is ignored. */
export const matMulNBits: Operator = {
  run(call) {
    const { attributes } = call;
    const [x, rows, bits] = [call.tensor(0) as Scales, attributes.int("N"), attributes.int("bits", 4)];
    if (lengthOf(x, -1) !== attributes.int("K"))
      throw invalidInput(`the input's last axis must be ${attributes.int("K")}, not ${lengthOf(x, -1)}`);
    const bias = optionalFloats(call, 5);
    const y = quantizedMatmul(x, inRows(call, 1, rows) as Codes, inRows(call, 2, rows) as Scales, {
      bits,
      blockSize: attributes.int("block_size"),
      zeroPoints: call.has(3) ? inRows(call, 3, rows) : 1 << (bits - 1),
      outputType: bias && "f32",
    });
    return bias ? asType(widened(y).add(widened(bias)), x.dtype) : y;
  },
  refuse: (node) => refuseBits(node) ?? refuseInProduct(node),
};

/** Only the rows that are picked are decoded. */
export const gatherBlockQuantized: Operator = {
  run(call) {
    const { attributes } = call;
    const [rank, bits] = [call.shape(0).length, attributes.int("bits", 4)];
    const [axis, blocked] = [attributes.int("gather_axis", 0), attributes.int("quantize_axis", 1)];
    if ((blocked + rank) % rank !== rank - 1 || (axis + rank) % rank === rank - 1)
      throw unsupported("the blocks must lie along the last axis, and the indices pick along another");
    const picked = (at: number): Tensor => gather(call.tensor(at), indicesOf(call, 1), axis);
    return dequantize(picked(0) as Codes, picked(2) as Scales, {
      bits,
      blockSize: attributes.int("block_size", 128),
      zeroPoints: call.has(3) ? picked(3) : 1 << (bits - 1),
    });
  },
  refuse: refuseBits,
};
