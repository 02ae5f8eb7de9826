// Matrix products of codes.

import { expandDims, reshape, transpose, type Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { formatShape } from "../../values/value.js";
import { broadcastShape } from "../axes.js";
import type { Call } from "../call.js";
import { shapeAs } from "../layers/checks.js";
import type { Operator, Operators } from "../operator.js";
import { attendProjected } from "../transformer/multi-head-attention.js";
import { refuseAllBut } from "../transformer/refusals.js";
import { isFloat, type Floats, type Numbers } from "../types.js";
import { areWeights, as, byteTypeAt, encode, opposing, over, plus, scaleAt, times, zeroAt } from "./codes.js";
import type { Arrange, Bytes, Operand, Parameter } from "./codes.js";
import { centredSums, integerProduct, spread, type Inner } from "./integer-product.js";
import { quantiseInput } from "./linear.js";

/** An operand as matrices. `arrange` takes its scale or zero point, of which each row of A, or column of B, may have its own. */
interface Side extends Operand {
  readonly isVector: boolean;
  readonly arrange: Arrange;
}

/** `inner` is the axis of K. */
function matricesOf(given: Bytes, inner: Inner): Omit<Side, "zero"> {
  if (given.shape.length === 0) throw invalidInput("a product needs operands that have an axis");
  const isVector = given.shape.length === 1;
  const codes = isVector ? expandDims(given, inner === -1 ? 0 : 1) : given;
  const lines = codes.shape.with(inner, 1);
  const arrange: Arrange = (shape, at) => {
    const arranged = shape.length === 1 && inner === -1 ? [...shape, 1] : shape;
    if (broadcastShape([arranged, lines]).join() === lines.join()) return arranged;
    throw invalidInput(`input ${at} is ${formatShape(shape)}, and must broadcast to ${formatShape(lines)}`);
  };
  return { codes, isVector, arrange };
}

function sideAt(call: Call, at: number, zero: number, inner: Inner): Side {
  const type = byteTypeAt(call, at);
  const isTransposed =
    call.node.opType === "QGemm" && call.attributes.flag(inner === -1 ? "transA" : "transB");
  const given = call.tensor(at) as Bytes;
  const side = matricesOf(isTransposed ? transpose(given) : given, inner);
  return {
    ...side,
    zero: zeroAt(call, zero, type, side.arrange),
    centredSums: inner === -2 ? (call.prepared as Numbers | undefined) : undefined,
  };
}

/** `finish` works on the i32 sums while they are matrices, so that it runs inside the product's kernel. */
function product(a: Side, b: Side, finish: (sums: Numbers) => Tensor = (sums) => sums): Tensor {
  const result = finish(integerProduct(opposing(a, b.codes.dtype), b));
  if (!a.isVector && !b.isVector) return result;
  const [rows = 1, columns = 1] = result.shape.slice(-2);
  return reshape(result, [
    ...result.shape.slice(0, -2),
    ...(a.isVector ? [] : [rows]),
    ...(b.isVector ? [] : [columns]),
  ]);
}

/** What a product whose B and zero point are these inputs asks of loading. */
function weightsAt(at: number, zero: number): Pick<Operator, "prepare" | "prefersKnown"> {
  return {
    prefersKnown: [zero],
    prepare: (call) =>
      areWeights(call, at, zero, 2) ? centredSums(sideAt(call, at, zero, -2), -2) : undefined,
  };
}

const scaled = (sums: Numbers, scale: Parameter): Numbers => times(as(sums, "f32"), scale) as Numbers;

/** To codes, by the scale at this input and the zero point after it. */
export function requantise(call: Call, sums: Numbers, scale: Parameter, at: number): Tensor {
  const type = call.has(at + 1) ? byteTypeAt(call, at + 1) : byteTypeAt(call, 0);
  return encode(scaled(sums, over(scale, scaleAt(call, at))), zeroAt(call, at + 1, type), type);
}

/** To the type of B's scale, with any bias added in f32. */
function toFloats(call: Call, a: Side, b: Side, aScale: Parameter, bScale: number, bias: number): Tensor {
  const type = call.type(bScale);
  if (!isFloat(type)) throw invalidInput(`input ${bScale} must be a float, and is ${type}`);
  if (call.has(bias)) shapeAs(call, bias, b.codes.shape.slice(-1));
  const addend = call.has(bias) ? as(call.tensor(bias) as Numbers, "f32") : 0;
  return product(a, b, (sums) => {
    const scale = times(spread(aScale, sums), scaleAt(call, bScale, b.arrange));
    return as(plus(scaled(sums, scale), addend), type);
  });
}

function qGemm(call: Call): Tensor {
  for (const at of [0, 3]) shapeAs(call, at, ["rows", "columns"]);
  const [a, b] = [sideAt(call, 0, 2, -1), sideAt(call, 3, 5, -2)];
  const scale = times(
    times(call.attributes.float("alpha", 1), scaleAt(call, 1)),
    scaleAt(call, 4, b.arrange),
  );
  return product(a, b, (sums) => {
    if (call.has(6) && broadcastShape([call.shape(6), sums.shape]).join() !== sums.shape.join())
      throw invalidInput(
        `input 6 is ${formatShape(call.shape(6))}, and must broadcast to ${formatShape(sums.shape)}`,
      );
    const biased = plus(sums, (call.optional(6) as Numbers | undefined) ?? 0);
    return call.has(7) ? requantise(call, biased, scale, 7) : scaled(biased, scale);
  });
}

export const products: Operators = {
  MatMulInteger: {
    ...weightsAt(1, 3),
    run: (call) => product(sideAt(call, 0, 2, -1), sideAt(call, 1, 3, -2)),
  },
  QLinearMatMul: {
    ...weightsAt(3, 5),
    run(call) {
      const [a, b] = [sideAt(call, 0, 2, -1), sideAt(call, 3, 5, -2)];
      const scale = times(scaleAt(call, 1, a.arrange), scaleAt(call, 4, b.arrange));
      return product(a, b, (sums) => requantise(call, sums, scale, 6));
    },
  },
  "com.microsoft.QGemm": { ...weightsAt(3, 5), run: qGemm },
  "com.microsoft.MatMulIntegerToFloat": {
    ...weightsAt(1, 5),
    run(call) {
      const a = sideAt(call, 0, 4, -1);
      return toFloats(call, a, sideAt(call, 1, 5, -2), scaleAt(call, 2, a.arrange), 3, 6);
    },
  },
  "com.microsoft.QAttention": {
    ...weightsAt(1, 7),
    refuse: refuseAllBut({
      inputs: 9,
      attributes: ["num_heads", "scale", "unidirectional", "mask_filter_value"],
      defaults: { do_rotary: 0, past_present_share_buffer: 0 },
    }),
    run(call) {
      const projected = toFloats(
        call,
        sideAt(call, 0, 6, -1),
        sideAt(call, 1, 7, -2),
        scaleAt(call, 3),
        4,
        2,
      );
      return attendProjected(call, projected as Floats, { mask: 5, past: 8 });
    },
  },
  "com.microsoft.DynamicQuantizeMatMul": {
    ...weightsAt(1, 3),
    mixesBatch: true,
    run(call) {
      const { codes, scale, zero } = quantiseInput(call);
      return toFloats(call, { ...matricesOf(codes, -1), zero }, sideAt(call, 1, 3, -2), scale, 2, 4);
    },
  },
};
