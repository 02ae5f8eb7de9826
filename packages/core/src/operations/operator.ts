// Applies an elementwise operator to tensors and numbers: one type for all, and NumPy's broadcasting.

import { operatorProgram, operatorTypes, type OperatorName } from "@samebit/generators";
import { fitNumber, type DType } from "../tensor/host-data.js";
import { broadcastShapes } from "../tensor/layout.js";
import { Tensor } from "../tensor/tensor.js";
import type { Call } from "./call.js";

export type FloatDType = "f64" | "f32" | "f16" | "bf16";
export type IntegerDType = "i32" | "u32" | "i8";
export type NumberDType = FloatDType | IntegerDType;

/** A JavaScript value that stands for an element of a type. */
export type Scalar<T extends DType> = T extends "bool" ? boolean : number;

export const isTensor = (value: unknown): value is Tensor => value instanceof Tensor;

export function checkAccepted(call: Call, dtype: DType, accepted: readonly DType[]): void {
  if (accepted.includes(dtype)) return;
  throw call.invalid(
    `the type must be ${accepted.length > 1 ? "one of " : ""}${accepted.join(", ")}, not ${dtype}`,
  );
}

/** The type that all the tensors among the operands have. */
export function commonType(call: Call, operands: readonly unknown[]): DType | undefined {
  let dtype: DType | undefined;
  for (const operand of operands) {
    if (!isTensor(operand)) continue;
    dtype ??= operand.dtype;
    if (operand.dtype !== dtype)
      throw call.invalid(`the types ${dtype} and ${operand.dtype} differ; convert one with \`cast\``);
  }
  return dtype;
}

export function scalarOf(call: Call, dtype: DType, value: unknown): number {
  const expected = dtype === "bool" ? "boolean" : "number";
  if (typeof value === expected) return fitNumber(call.name, dtype, Number(value));
  const got = Array.isArray(value) ? "an array" : value === null ? "null" : typeof value;
  throw call.invalid(`expected a ${expected} for ${dtype}, and got ${got}`);
}

/** The operands are live tensors of the call, or else should be scalars of `dtype`. */
export function applyOperator<T extends DType>(
  call: Call,
  operator: OperatorName,
  dtype: DType,
  operands: readonly unknown[],
): Tensor<T> {
  checkAccepted(call, dtype, operatorTypes(operator));
  const tensors = operands.filter(isTensor);
  const numbers = operands
    .filter((operand) => !isTensor(operand))
    .map((value) => scalarOf(call, dtype, value));
  const sources = operands.map((operand) => (isTensor(operand) ? "input" : "argument"));
  const shapes = tensors.map(({ shape }) => shape);
  return call.map(
    operatorProgram(operator, dtype, sources),
    broadcastShapes(call.name, shapes),
    tensors,
    numbers,
  );
}
