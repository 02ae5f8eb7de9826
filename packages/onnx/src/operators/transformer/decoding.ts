// The nodes that stand in for a reader of dequantised weights. Their inputs are the reader's other two, and then the
// codes, the scales and perhaps the zero points.

import {
  broadcastTo,
  cast,
  dequantize,
  gather,
  ones,
  quantizedMatmul,
  reshape,
  transpose,
} from "@samebit/core";
import type { QuantizationOptions, ScaleDType, Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { elementCount, formatShape } from "../../values/value.js";
import type { Call } from "../call.js";
import type { Operators } from "../operator.js";
import type { Codes, Scales } from "./block-quantised.js";
import { asType, floatsAt, indicesOf, lengthOf, widened, type Floats } from "./inputs.js";

const [ADDEND, CODES, SCALES, ZERO_POINTS] = [1, 2, 3, 4];

function formatOf(call: Call, arrayAt: (at: number) => Tensor): QuantizationOptions {
  const { attributes } = call;
  const zeroPoints = call.has(ZERO_POINTS) ? arrayAt(ZERO_POINTS) : 0;
  return { bits: attributes.int("bits"), blockSize: attributes.int("blockSize"), zeroPoints };
}

/** A MatMul or a Gemm. Each step of Gemm's scaling rounds in f32, as in core's `matmul`. */
function product(call: Call): Floats {
  const { attributes } = call;
  const [given, type, length] = [floatsAt(call, 0), attributes.text("type"), attributes.int("length")];
  const x = attributes.flag("transA") ? transpose(given) : given;
  if (
    x.dtype !== type ||
    x.shape.at(-1) !== length ||
    (attributes.text("written") === "Gemm" && x.shape.length !== 2)
  )
    throw invalidInput(`it cannot multiply ${x.dtype} ${formatShape(x.shape)} by ${length} rows of ${type}`);
  if (call.has(ADDEND) && call.type(ADDEND) !== type) throw invalidInput(`its addend must be ${type}`);
  const format = formatOf(call, (at) => call.tensor(at));
  const sums: Floats = quantizedMatmul(
    x as Scales,
    call.tensor(CODES) as Codes,
    call.tensor(SCALES) as Scales,
    { ...format, outputType: "f32" },
  );
  const [alpha, beta] = [attributes.float("alpha", 1), attributes.float("beta", 1)];
  const scaled = alpha === 1 ? sums : sums.mul(alpha);
  const addend = call.has(ADDEND) && beta !== 0 && widened(broadcastTo(floatsAt(call, ADDEND), sums.shape));
  return asType(addend ? scaled.add(addend.mul(beta)) : scaled, x.dtype);
}

function rows(call: Call): Tensor {
  const { attributes } = call;
  const count = lengthOf(call.value(CODES), 0);
  const picked = (at: number): Tensor =>
    lengthOf(call.value(at), 0) < count ? call.tensor(at).at(0) : gather(call.tensor(at), indicesOf(call, 0));
  return dequantize(picked(CODES) as Codes, picked(SCALES) as Scales, {
    ...formatOf(call, picked),
    length: attributes.int("length"),
    dtype: attributes.text("type") as ScaleDType,
  });
}

/** From codes that are packed end to end to a byte for each. */
function unpack(call: Call): Tensor {
  const [packed, shape] = [call.tensor(0) as Codes, call.attributes.ints("shape")];
  const codes = dequantize(packed, ones(call.runtime, []), {
    bits: call.attributes.int("bits"),
    length: elementCount(shape),
  });
  return reshape(cast(codes, packed.dtype), shape);
}

export const decoding: Operators = {
  DecodingProduct: { run: product },
  DecodingGather: { run: rows },
  UnpackCodes: { run: unpack },
};
