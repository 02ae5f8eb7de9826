// Between floats and codes.

import {
  broadcastTo,
  cast,
  clamp,
  divide,
  equal,
  expandDims,
  max,
  maximum,
  min,
  minimum,
} from "@samebit/core";
import { negative, reshape, slice, subtract, where, zeros, type Tensor } from "@samebit/core";
import { damaged, invalidInput } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import { typeName } from "../../format/types.js";
import { formatShape } from "../../values/value.js";
import { axisOf } from "../axes.js";
import type { Call } from "../call.js";
import type { Operator, Operators } from "../operator.js";
import { isFloat, type Floats, type Numbers } from "../types.js";
import { as, byteTypeAt, decode, encode, isByte, scaleAt, zeroAt } from "./codes.js";
import type { Arrange, Bytes, ByteType, Parameter } from "./codes.js";

/** An attribute that names a type. 0 stands for none. */
function namedType({ attributes }: Call | Node, name: string): string | undefined {
  const code = attributes.int(name, 0);
  return code === 0 ? undefined : typeName(code);
}

/** Applies a formula to x with its scale and zero point, which are for the whole tensor, along an axis, or for blocks of one. */
function withParameters(
  call: Call,
  zeroType: ByteType | "i32",
  formula: (x: Numbers, scale: Parameter, zero: Parameter) => Tensor,
): Tensor {
  const x = call.tensor(0) as Numbers;
  const blockSize = call.attributes.int("block_size", 0);
  if (blockSize < 0) throw damaged(`block_size is ${blockSize}`);
  const arrange: Arrange = (shape, at) => {
    const axis = axisOf(call, 1);
    const length = x.shape[axis] ?? 0;
    const wanted = blockSize > 0 ? x.shape.with(axis, Math.ceil(length / blockSize)) : [length];
    if (shape.join() !== wanted.join())
      throw invalidInput(
        `input ${at} is ${formatShape(shape)}, and must be ${formatShape(wanted)} or have one element`,
      );
    return blockSize > 0 ? shape : x.shape.slice(axis).fill(1, 1);
  };
  const [scale, zero] = [scaleAt(call, 1, arrange), zeroAt(call, 2, zeroType, arrange)];
  const varies = (parameter: Parameter): parameter is Numbers =>
    typeof parameter !== "number" && parameter.shape.length > 0;
  if (blockSize === 0 || ![scale, zero].some(varies)) return formula(x, scale, zero);

  const axis = axisOf(call, 1);
  const length = x.shape[axis] ?? 0;
  const [blocks, size] = [Math.ceil(length / blockSize), Math.min(blockSize, length)];
  const [inBlocks, isWhole] = [x.shape.toSpliced(axis, 1, blocks, size), blocks * size === length];
  // Whole blocks share their parameter by broadcasting. With a shorter one at the end, it is repeated in memory.
  function spread(parameter: Parameter): Parameter {
    if (!varies(parameter)) return parameter;
    const shared = expandDims(parameter, axis + 1);
    if (isWhole) return shared;
    return slice(reshape(broadcastTo(shared, inBlocks), x.shape.with(axis, blocks * size)), {
      axis,
      end: length,
    });
  }
  return reshape(formula(isWhole ? reshape(x, inBlocks) : x, spread(scale), spread(zero)), x.shape);
}

const QuantizeLinear: Operator = {
  refuse(node) {
    const [output = "u8", precision = "f32"] = [
      namedType(node, "output_dtype"),
      namedType(node, "precision"),
    ];
    if (!isByte(output)) return `to ${output}`;
    return isFloat(precision) ? undefined : `with the precision ${precision}`;
  },
  run(call) {
    const named = namedType(call, "output_dtype") as ByteType | undefined;
    const type = named ?? (call.has(2) ? byteTypeAt(call, 2) : "u8");
    const scaleType = call.type(1);
    const precision = (namedType(call, "precision") ??
      (isFloat(scaleType) ? scaleType : "f32")) as Floats["dtype"];
    return withParameters(call, type, (x, scale, zero) =>
      encode(divide(as(x, precision) as Floats, as(scale, precision) as Floats | number), zero, type),
    );
  },
};

const DequantizeLinear: Operator = {
  prefersKnown: [2],
  refuse(node) {
    const output = namedType(node, "output_dtype") ?? "f32";
    return isFloat(output) ? undefined : `to ${output}`;
  },
  run(call) {
    const output = namedType(call, "output_dtype") ?? call.type(1);
    if (!isFloat(output)) throw invalidInput(`input 1 must be a float, and is ${output}`);
    const type = call.type(0) === "i32" ? "i32" : byteTypeAt(call, 0);
    return withParameters(call, type, (x, scale, zero) => as(decode(x, scale, zero), output));
  },
};

/**
 * Widened to take in 0. Rows go first, since that pass can run inside the norm that made them. `maximum` changes no
 * value, and joins the two reductions into one launch.
 */
function rangeOf(x: Floats): { least: Floats; most: Floats } {
  const lows = min(x, -1);
  const highs = maximum(max(x, -1), lows);
  return { least: minimum(min(lows), 0), most: maximum(max(highs), 0) };
}

/** The codes span the range of the whole tensor. A tensor of zeros has the scale 1. */
export function quantiseByRange(x: Floats): { codes: Bytes; scale: Floats; zero: Bytes } {
  const { least, most } = rangeOf(x.size > 0 ? expandDims(x, 0) : zeros(x.runtime, [1]));
  const scale = where(equal(least, most), 1, divide(subtract(most, least), 255));
  const zero = cast(clamp(negative(divide(least, scale)), 0, 255).round(), "u8");
  // Before x is divided, so that it runs with the other work on single values.
  const offset = cast(zero, "f32");
  return { codes: encode(divide(x, scale), offset, "u8"), scale, zero };
}

export function quantiseInput(call: Call): ReturnType<typeof quantiseByRange> {
  if (call.type(0) !== "f32") throw invalidInput(`input 0 must be f32, and is ${call.type(0)}`);
  return quantiseByRange(call.tensor(0) as Floats);
}

export const linear: Operators = {
  QuantizeLinear,
  DequantizeLinear,
  "com.microsoft.QuantizeLinear": QuantizeLinear,
  "com.microsoft.DequantizeLinear": DequantizeLinear,
  DynamicQuantizeLinear: {
    mixesBatch: true,
    run(call) {
      const { codes, scale, zero } = quantiseInput(call);
      return [codes, scale, zero];
    },
  },
};
