// The elementwise operations. Each queues an element program, so a chain of them fuses into one kernel.

import { castProgram, type OperatorName } from "@samebit/generators";
import { checkDType, type DType } from "../tensor/host-data.js";
import type { Tensor } from "../tensor/tensor.js";
import { Call, type CallOptions } from "./call.js";
import { applyOperator, commonType, isTensor } from "./operator.js";
import type { FloatDType, IntegerDType, NumberDType, Scalar } from "./operator.js";

/** A tensor or scalar that follows another operand's type. */
type Like<T extends DType> = NoInfer<Tensor<T> | Scalar<T>>;

type Unary<D extends DType> = <T extends D>(x: Tensor<T>, options?: CallOptions) => Tensor<T>;

type Predicate = (x: Tensor<FloatDType>, options?: CallOptions) => Tensor<"bool">;

interface Binary<D extends DType> {
  <T extends D>(a: Tensor<T>, b: Like<T>, options?: CallOptions): Tensor<T>;
  <T extends D>(a: Like<T>, b: Tensor<T>, options?: CallOptions): Tensor<T>;
}

interface Comparison<D extends DType> {
  <T extends D>(a: Tensor<T>, b: Like<T>, options?: CallOptions): Tensor<"bool">;
  <T extends D>(a: Like<T>, b: Tensor<T>, options?: CallOptions): Tensor<"bool">;
}

function unary(name: OperatorName) {
  return <T extends DType>(x: Tensor, options?: CallOptions): Tensor<T> =>
    applyOperator(new Call(name, [x], options), name, x.dtype, [x]);
}

function variadic<T extends DType>(
  name: OperatorName,
  operands: unknown[],
  options?: CallOptions,
): Tensor<T> {
  const call = new Call(name, operands.filter(isTensor), options).withArguments(operands);
  // The call has refused operands with no tensor among them.
  return applyOperator(call, name, commonType(call, operands) ?? "f32", operands);
}

function binary(name: OperatorName) {
  return <T extends DType>(a: unknown, b: unknown, options?: CallOptions): Tensor<T> =>
    variadic(name, [a, b], options);
}

export const add: Binary<NumberDType> = binary("add");
export const subtract: Binary<NumberDType> = binary("subtract");
export const multiply: Binary<NumberDType> = binary("multiply");
/** Correctly rounded. For integers, see `floorDivide`. */
export const divide: Binary<FloatDType> = binary("divide");
/** Rounds toward −∞. Dividing by zero gives 0. */
export const floorDivide: Binary<IntegerDType> = binary("floorDivide");
/** It has the divisor's sign. Dividing by zero gives 0. */
export const remainder: Binary<IntegerDType> = binary("remainder");
/** NaN propagates, and −0 is below +0. */
export const minimum: Binary<NumberDType> = binary("minimum");
/** NaN propagates, and −0 is below +0. */
export const maximum: Binary<NumberDType> = binary("maximum");

export const negative: Unary<NumberDType> = unary("negative");
export const abs: Unary<NumberDType> = unary("abs");
/** −1, +0, 1 or NaN. */
export const sign: Unary<NumberDType> = unary("sign");
export const square: Unary<NumberDType> = unary("square");
/** `maximum(x, 0)`. */
export const relu: Unary<NumberDType> = unary("relu");

export const floor: Unary<FloatDType> = unary("floor");
export const ceil: Unary<FloatDType> = unary("ceil");
export const trunc: Unary<FloatDType> = unary("trunc");
/** To the nearest integer, ties to even. */
export const round: Unary<FloatDType> = unary("round");
/** Correctly rounded. */
export const sqrt: Unary<FloatDType> = unary("sqrt");
export const exp: Unary<FloatDType> = unary("exp");
/** The natural logarithm. */
export const log: Unary<FloatDType> = unary("log");
export const tanh: Unary<FloatDType> = unary("tanh");
export const erf: Unary<FloatDType> = unary("erf");
/** `1 − erf(x)`, without the cancellation. */
export const erfc: Unary<FloatDType> = unary("erfc");
export const sin: Unary<FloatDType> = unary("sin");
export const cos: Unary<FloatDType> = unary("cos");
export const sigmoid: Unary<FloatDType> = unary("sigmoid");
/** `x · sigmoid(x)`. */
export const silu: Unary<FloatDType> = unary("silu");

export const equal: Comparison<DType> = binary("equal");
/** The only comparison that holds of a NaN. */
export const notEqual: Comparison<DType> = binary("notEqual");
export const less: Comparison<NumberDType> = binary("less");
export const lessEqual: Comparison<NumberDType> = binary("lessEqual");
export const greater: Comparison<NumberDType> = binary("greater");
export const greaterEqual: Comparison<NumberDType> = binary("greaterEqual");
export const isNan: Predicate = unary("isNan");
export const isInf: Predicate = unary("isInf");

export const logicalAnd: Binary<"bool"> = binary("logicalAnd");
export const logicalOr: Binary<"bool"> = binary("logicalOr");
export const logicalXor: Binary<"bool"> = binary("logicalXor");
export const logicalNot: Unary<"bool"> = unary("logicalNot");

/** `x/2 · (1 + erf(x/√2))`, or its approximation by tanh. */
export function gelu<T extends FloatDType>(
  x: Tensor<T>,
  options?: CallOptions & { readonly approximate?: "none" | "tanh" | undefined },
): Tensor<T> {
  const call = new Call("gelu", [x], options);
  const form: unknown = options?.approximate ?? "none";
  if (form !== "none" && form !== "tanh") throw call.invalid('`approximate` is "none" or "tanh"');
  return applyOperator(call, form === "tanh" ? "geluTanh" : "gelu", x.dtype, [x]);
}

/** `minimum(maximum(x, min), max)`. */
export function clamp<T extends NumberDType>(
  x: Tensor<T>,
  min: Like<T>,
  max: Like<T>,
  options?: CallOptions,
): Tensor<T> {
  return variadic("clamp", [x, min, max], options);
}

/** `a` where the condition holds, and `b` elsewhere. Two scalars take the type `dtype`, which is f32 by default. */
export function where<T extends DType = "f32">(
  condition: Tensor<"bool">,
  a: Tensor<T> | NoInfer<Scalar<T>>,
  b: Tensor<T> | NoInfer<Scalar<T>>,
  options?: CallOptions & { readonly dtype?: T | undefined },
): Tensor<T> {
  const choices: unknown[] = [a, b];
  const call = new Call("where", [condition, ...choices.filter(isTensor)], options).withArguments([
    condition,
    a,
    b,
  ]);
  const tested = condition.dtype as DType;
  if (tested !== "bool") throw call.invalid(`the condition must be bool, not ${tested}`);
  const common = commonType(call, choices);
  const dtype = checkDType("where", options?.dtype ?? common ?? "f32");
  if (common && common !== dtype) throw call.invalid(`\`dtype\` is ${dtype}, and the tensor is ${common}`);
  return applyOperator(call, "where", dtype, [condition, a, b]);
}

/**
 * A new tensor of another type. To a float it rounds once. From a float to an integer it rounds toward zero
 * and saturates, and NaN gives 0. Between integers it wraps. To bool, all but zero is true.
 */
export function cast<T extends DType>(x: Tensor, dtype: T, options?: CallOptions): Tensor<T> {
  const call = new Call("cast", [x], options).withArguments([x, dtype]);
  return call.map(castProgram(x.dtype, checkDType("cast", dtype)), x.shape, [x]);
}
