import { invalid } from "../../errors.js";
import { isTensor, type Tensor } from "../../tensor/tensor.js";
import { arange } from "../creation/index.js";
import { defineComposite } from "../define.js";
import { cast, multiply, subtract } from "../elementwise/index.js";
import { broadcastTo, expandDims, reshape, slice } from "../layout/index.js";
import { checkedBits, checkedFormat, CODE_TYPES, QUANTIZATION_OPTIONS, SCALE_TYPES } from "./format.js";
import type { QuantizationOptions, ScaleDType } from "./format.js";

export interface DequantizeOptions<T extends ScaleDType = ScaleDType> extends QuantizationOptions {
  /** The weights of a row, where codes pad it. All of its codes when left out. */
  readonly length?: number | undefined;
  /** The scales' type when left out. */
  readonly dtype?: T | undefined;
}

type Floats = Tensor<"f32">;

/** Joins the last two axes, and keeps so many elements. */
function joined(x: Floats, length: number): Floats {
  const [runs = 0, run = 0] = x.shape.slice(-2);
  return slice(reshape(x, [...x.shape.slice(0, -2), runs * run]), { axis: -1, end: length });
}

const withAxis = (x: Tensor): Tensor => (x.shape.length === 0 ? reshape(x, [1]) : x);

function unpacked(packed: Tensor, bits: number, length: number): Floats {
  const bytes = cast(expandDims(withAxis(packed), -1), "i32");
  const fields = bytes.shr(arange(packed.runtime, { end: 8, step: bits })).and((1 << bits) - 1);
  const sign = 1 << (bits - 1);
  return joined(cast(packed.dtype === "i8" ? fields.xor(sign).sub(sign) : fields, "f32"), length);
}

function compute(codes: Tensor, scales: Tensor, options: DequantizeOptions): Tensor {
  const { zeroPoints = 0, dtype = scales.dtype } = options;
  const { length = ((codes.shape.at(-1) ?? 0) * 8) / checkedBits("dequantize", options) } = options;
  const { bits, blockSize, blocks } = checkedFormat("dequantize", codes, scales, length, options);
  if (!SCALE_TYPES.includes(dtype))
    throw invalid("dequantize", `\`dtype\` must be ${SCALE_TYPES.join(", ")}, not ${dtype}`);

  function forEachWeight(given: Tensor): Floats {
    const values = given.dtype === codes.dtype ? unpacked(given, bits, blocks) : cast(withAxis(given), "f32");
    if (blocks === 1) return values;
    return joined(broadcastTo(expandDims(values, -1), [...values.shape, blockSize]), length);
  }
  const zeros = isTensor(zeroPoints) ? forEachWeight(zeroPoints) : zeroPoints;
  return cast(multiply(subtract(unpacked(codes, bits, length), zeros), forEachWeight(scales)), dtype);
}

/** `(code − zero point) · scale`, for codes that are packed along the last axis. Signed codes are i8, and others u8. */
export const dequantize: <S extends ScaleDType, T extends ScaleDType = S>(
  codes: Tensor<"i8" | "u8">,
  scales: Tensor<S>,
  options?: DequantizeOptions<T>,
) => Tensor<NoInfer<T>> = defineComposite({
  name: "dequantize",
  summary:
    "`(code − zero point) · scale`, in blocks along the last axis. See [Quantised weights](quantised.md)",
  types: CODE_TYPES,
  parameters: { codes: "tensor", scales: "tensor" },
  options: { ...QUANTIZATION_OPTIONS, length: "length", dtype: "dtype" },
  compute,
});
