// Tensors that a device fills by itself, with nothing copied from the host.

import {
  arangeProgram,
  eyeProgram,
  operatorProgram,
  operatorTypes,
  randomProgram,
} from "@samebit/generators";
import { invalid } from "../errors.js";
import { Runtime } from "../runtime.js";
import { checkDType, fitNumber, type DType } from "../tensor/host-data.js";
import { checkShape } from "../tensor/layout.js";
import type { Tensor } from "../tensor/tensor.js";
import { Call, type CallOptions } from "./call.js";
import { checkAccepted, scalarOf, type FloatDType, type NumberDType, type Scalar } from "./operator.js";
import { checkOptionNames } from "./options.js";
import { chooseDiagonal, type DiagonalOptions } from "./triangle.js";

export interface CreationOptions<T extends DType> extends CallOptions {
  readonly dtype?: T | undefined;
}

export interface RandomOptions<T extends FloatDType> extends CreationOptions<T> {
  /** A whole number below 2⁶⁴; as a `number`, below 2⁵³. */
  readonly seed: number | bigint;
}

function begin(
  name: string,
  runtime: Runtime,
  positional: readonly unknown[],
  options: CreationOptions<DType> | undefined,
  usual: DType = "f32",
): [Call, DType] {
  if (!(runtime instanceof Runtime)) throw invalid(name, "the first argument must be the runtime");
  return [
    new Call(name, [], options, runtime.engine).withArguments(positional),
    checkDType(name, options?.dtype ?? usual),
  ];
}

function fill<T extends DType>(call: Call, dtype: DType, shape: readonly number[], value: number): Tensor<T> {
  return call.map(operatorProgram("identity", dtype, ["argument"]), shape, [], [value]);
}

export function zeros<T extends DType = "f32">(
  runtime: Runtime,
  shape: readonly number[],
  options?: CreationOptions<T>,
): Tensor<NoInfer<T>> {
  return fill(...begin("zeros", runtime, [shape], options), shape, 0);
}

export function full<T extends DType = "f32">(
  runtime: Runtime,
  shape: readonly number[],
  value: NoInfer<Scalar<T>>,
  options?: CreationOptions<T>,
): Tensor<NoInfer<T>> {
  const [call, dtype] = begin("full", runtime, [shape, value], options);
  return fill(call, dtype, shape, scalarOf(call, dtype, value));
}

/** `start + i · step`, from `start` (0) by `step` (1) until before `end`. A lone number is the `end`. */
export function arange<T extends NumberDType = "i32">(
  runtime: Runtime,
  range:
    | number
    | { readonly start?: number | undefined; readonly end: number; readonly step?: number | undefined },
  options?: CreationOptions<T>,
): Tensor<NoInfer<T>> {
  const [call, dtype] = begin("arange", runtime, [range], options, "i32");
  checkAccepted(call, dtype, operatorTypes("add"));
  if (typeof range === "object") checkOptionNames("arange's range", range, ["start", "end", "step"]);
  const { start = 0, end, step = 1 } = typeof range === "number" ? { end: range } : { ...range };
  if (![start, end, step].every(Number.isFinite) || step === 0)
    throw call.invalid("`start`, `end` and `step` must be finite numbers, and `step` not 0");
  const length = Math.max(Math.ceil((end - start) / step), 0);
  const shape = checkShape("arange", [length]);
  if (length > 0 && operatorTypes("remainder").includes(dtype)) {
    if (!Number.isInteger(start) || !Number.isInteger(step))
      throw call.invalid(`${dtype} needs a whole \`start\` and \`step\`; give a float \`dtype\``);
    for (const value of [start, start + (length - 1) * step]) fitNumber("arange", dtype, value);
  }
  return call.map(arangeProgram(dtype), shape, [], [start, step]);
}

/** Ones on a diagonal and zeros elsewhere. It is square unless `columns` is given. */
export function eye<T extends DType = "f32">(
  runtime: Runtime,
  rows: number,
  options?: CreationOptions<T> & DiagonalOptions & { readonly columns?: number | undefined },
): Tensor<NoInfer<T>> {
  const [call, dtype] = begin("eye", runtime, [rows], options);
  const shape = checkShape("eye", [rows, options?.columns ?? rows]);
  return call.map(eyeProgram(dtype), shape, [], chooseDiagonal(call, shape, options));
}

function seedWords(call: Call, seed: unknown): number[] {
  const whole = typeof seed === "bigint" ? seed : Number.isSafeInteger(seed) ? BigInt(seed as number) : -1n;
  if (whole === BigInt.asUintN(64, whole)) return [Number(whole & 0xffffffffn), Number(whole >> 32n)];
  throw call.invalid("give a `seed`: a whole number from 0 and below 2^53, or a bigint below 2^64");
}

function random(name: string, distribution: "uniform" | "normal") {
  return <T extends FloatDType = "f32">(
    runtime: Runtime,
    shape: readonly number[],
    options: RandomOptions<T>,
  ): Tensor<NoInfer<T>> => {
    const [call, dtype] = begin(name, runtime, [shape], options);
    checkAccepted(call, dtype, operatorTypes("exp"));
    const words = seedWords(call, { ...options }.seed);
    return call.map(randomProgram(distribution, dtype as FloatDType), shape, [], words);
  };
}

/** Uniform in [0, 1). An element depends only on the seed, the type and its row-major position. */
export const randomUniform = random("randomUniform", "uniform");

/** Mean 0 and variance 1. An element depends only on the seed, the type and its row-major position. */
export const randomNormal = random("randomNormal", "normal");
