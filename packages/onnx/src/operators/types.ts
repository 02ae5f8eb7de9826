// ONNX's element types on the device. Core checks types at each call, so the assertions here only serve TypeScript.

import { cast, failIf, type FloatDType, type NumberDType, type Tensor } from "@samebit/core";
import { invalidInput, unsupported } from "../errors.js";
import { deviceType, onDevice, type ElementType, type TensorValue } from "../values/value.js";
import type { Call } from "./call.js";

export type Floats = Tensor<FloatDType>;
export type Numbers = Tensor<NumberDType>;
export type Indices = Tensor<"i32">;

export const INT32_LIMIT = 0x80000000;

export const isFloat = (type: string): type is FloatDType =>
  type === "f32" || type === "f64" || type === "f16" || type === "bf16";

/** The one type of the inputs at these places, or else of all that are there. */
export function commonType(call: Call, places: Iterable<number> = call.inputs.keys()): ElementType {
  const types = new Set([...places].filter((at) => call.has(at)).map((at) => call.type(at)));
  if (types.size > 1)
    throw invalidInput(`its inputs must have one type, and are ${[...types].join(" and ")}`);
  return [...types][0] ?? call.type(0);
}

export function indicesOf(call: Call, at: number): Indices {
  const type = call.type(at);
  if (type !== "i64" && type !== "i32") throw invalidInput(`input ${at} must be i64 or i32, and is ${type}`);
  return call.tensor(at) as Indices;
}

export function failPastInt32<T extends Tensor>(x: T, isPast: Tensor<"bool">, { node }: Call): T {
  const problem = `${node.opType} gave an i64 that does not fit the 32 bits in which a device holds it`;
  return failIf(x, isPast, () => unsupported(problem)) as T;
}

/**
 * Integer arithmetic that fails where an i64 would wrap. It is repeated in f32: a result that wrapped is at least 2³²
 * from the true one, which is far more than f32 loses.
 */
export function withoutWrapping<Operands extends readonly (Tensor | number)[]>(
  call: Call,
  operands: Operands,
  compute: (...operands: Operands) => Tensor,
): Tensor {
  const result = compute(...operands);
  if (call.type(0) !== "i64") return result;
  const floats = operands.map((operand) => (typeof operand === "number" ? operand : cast(operand, "f32")));
  const estimate = compute(...(floats as unknown as Operands)) as Tensor<"f32">;
  return failPastInt32(result, estimate.sub(cast(result, "f32")).abs().gt(INT32_LIMIT), call);
}

/** ONNX's `Cast`. It gives `x` itself where the device's type stays. */
export function convert(call: Call, x: Tensor, type: ElementType): TensorValue {
  const result = x.dtype === deviceType(type) ? x : cast(x, deviceType(type));
  if (type !== "i64") return onDevice(result);
  if (x.dtype === "u32") return onDevice(failPastInt32(result, (result as Indices).lt(0), call), type);
  if (!isFloat(x.dtype)) return onDevice(result, type);
  const whole = (x.dtype === "f16" ? cast(x, "f32") : (x as Floats)).trunc();
  // No i64 holds an infinity either, so it saturates. T5 casts log(0), and then discards it.
  const isPast = whole.ge(INT32_LIMIT).or(whole.lt(-INT32_LIMIT)).and(whole.abs().lt(Infinity));
  return onDevice(failPastInt32(result, isPast, call), type);
}

/** In f64 for f64, and in f32 for every other type. */
export const widened = (x: Tensor): Floats =>
  x.dtype === "f32" || x.dtype === "f64" ? (x as Floats) : cast(x, "f32");

/** A formula of the first input, whose result is rounded to that input's type once. */
export const inFloat = (call: Call, formula: (x: Floats) => Tensor): TensorValue =>
  convert(call, formula(widened(call.tensor(0))), call.type(0));
