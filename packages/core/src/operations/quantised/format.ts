// How quantised weights are given, and the checks that their operations share. docs/quantised.md defines the bits.

import { invalid } from "../../errors.js";
import { formatShape, stretchesTo } from "../../graph/layout.js";
import type { DType } from "../../memory/host-data.js";
import { isTensor, type Tensor } from "../../tensor/tensor.js";
import type { CallOptions } from "../call.js";
import type { Fields } from "../parameters.js";

/** The types of scales, and of the weights that they give. */
export type ScaleDType = "f32" | "f16" | "bf16";

export interface QuantizationOptions extends CallOptions {
  /** Of each code: 2, 4 or 8. A byte's first code is in its lowest bits. 8 when left out. */
  readonly bits?: number | undefined;
  /** So many codes of a row share a scale, and the last block may be shorter. By default a row's scales share it evenly. */
  readonly blockSize?: number | undefined;
  /**
   * Subtracted from the codes: one whole number, or a tensor with a value for each scale. That has the scales' type, or
   * is packed as the codes are. 0 when left out.
   */
  readonly zeroPoints?: number | Tensor | undefined;
}

export const QUANTIZATION_OPTIONS = {
  bits: "length",
  blockSize: "length",
  zeroPoints: { anyOf: ["integer", "tensor"] },
} as const satisfies Fields;

export const CODE_TYPES: readonly DType[] = ["i8", "u8"];
export const SCALE_TYPES: readonly DType[] = ["f32", "f16", "bf16"];

export interface Format {
  readonly bits: number;
  readonly blockSize: number;
  readonly blocks: number;
}

export function checkedBits(name: string, { bits = 8 }: QuantizationOptions): number {
  if (![2, 4, 8].includes(bits)) throw invalid(name, `\`bits\` must be 2, 4 or 8, not ${bits}`);
  return bits;
}

function checkZeroPoints(
  name: string,
  [codes, scales]: readonly [Tensor, Tensor],
  { bits, blocks }: Format,
  zeroPoints: number | Tensor,
): void {
  if (!isTensor(zeroPoints)) {
    const least = codes.dtype === "i8" ? -(1 << (bits - 1)) : 0;
    const most = least + (1 << bits) - 1;
    if (zeroPoints >= least && zeroPoints <= most) return;
    throw invalid(name, `the zero point ${zeroPoints} must be a code, from ${least} to ${most}`);
  }
  const { dtype, shape } = zeroPoints;
  if (dtype !== codes.dtype && dtype !== scales.dtype)
    throw invalid(name, `\`zeroPoints\` must be ${codes.dtype} or ${scales.dtype}, not ${dtype}`);
  const count = dtype === codes.dtype ? Math.ceil((blocks * bits) / 8) : blocks;
  const expected = codes.shape.with(-1, count);
  if ((shape.at(-1) ?? 1) !== count || !stretchesTo(shape, expected))
    throw invalid(name, `\`zeroPoints\` must be ${formatShape(expected)}, and is ${formatShape(shape)}`);
}

/** A row has `length` weights. Its codes may go on to the end of the last block, and then to a multiple of 4 bytes. */
export function checkedFormat(
  name: string,
  codes: Tensor,
  scales: Tensor,
  length: number,
  options: QuantizationOptions,
): Format {
  const bits = checkedBits(name, options);
  if (!SCALE_TYPES.includes(scales.dtype))
    throw invalid(name, `the scales must be ${SCALE_TYPES.join(", ")}, not ${scales.dtype}`);
  const [bytes, blocks = 1] = [codes.shape.at(-1), scales.shape.at(-1)];
  if (bytes === undefined) throw invalid(name, "the codes need an axis");
  if (options.blockSize === 0) throw invalid(name, "`blockSize` must be at least 1");
  if (options.blockSize === undefined && length > 0 && length % blocks !== 0)
    throw invalid(
      name,
      `${blocks} scales do not share a row of ${length} weights evenly; give \`blockSize\``,
    );
  const { blockSize = length / blocks || 1 } = options;

  const expected = codes.shape.with(-1, length === 0 ? blocks : Math.ceil(length / blockSize));
  if (blocks !== expected.at(-1) || !stretchesTo(scales.shape, expected)) {
    const shapes = `${formatShape(expected)}, and are ${formatShape(scales.shape)}`;
    throw invalid(
      name,
      `for rows of ${length} weights in blocks of ${blockSize}, the scales must be ${shapes}`,
    );
  }
  if (bytes * 8 < length * bits || bytes > 4 * Math.ceil((blocks * blockSize * bits) / 32))
    throw invalid(name, `a row of ${length} weights of ${bits} bits cannot have ${bytes} bytes of codes`);
  const format = { bits, blockSize: Math.min(blockSize, Math.max(length, 1)), blocks };
  checkZeroPoints(name, [codes, scales], format, options.zeroPoints ?? 0);
  return format;
}
