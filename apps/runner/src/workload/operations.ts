// The operations that a step can name. Each is the library's function of that name, with the same
// positional arguments and options.

import type * as core from "@samebit/core";
import { z } from "zod";
import { dtype, flag, integer, integers, length, listOf, mapping, number, oneOf } from "./fields.js";
import { operand, scalar, seed, shape, tensor } from "./fields.js";

export type OperationName = keyof typeof core;

export interface Signature {
  readonly names: readonly OperationName[];
  /** In order. The keys are for messages. */
  readonly args: Readonly<Record<string, z.ZodType>>;
  readonly options?: Readonly<Record<string, z.ZodType>>;
  /** The library's function takes the runtime first. */
  readonly creates?: boolean;
}

const x = tensor;
const axis = integer;
const sliceRange = mapping({ axis, start: integer, end: integer, step: integer }).partial();
const numberRange = mapping({ start: number.optional(), end: number, step: number.optional() });

export const signatures: readonly Signature[] = [
  {
    names: ["matmul"],
    args: { a: tensor, b: tensor },
    options: {
      transposeA: flag,
      transposeB: flag,
      alpha: number,
      beta: number,
      c: tensor,
      outputType: dtype,
      matrixUnits: flag,
    },
  },

  { names: ["softmax", "logSoftmax"], args: { x }, options: { axis } },
  {
    names: ["layerNorm", "rmsNorm"],
    args: { x },
    options: { axis, weight: tensor, bias: tensor, epsilon: number },
  },
  {
    names: ["sum", "mean", "max", "min", "argmax", "argmin"],
    args: { x },
    options: { axis, keepDims: flag },
  },
  { names: ["topK"], args: { x, k: length }, options: { axis } },

  { names: ["negative", "abs", "sign", "square", "floor", "ceil", "trunc", "round"], args: { x } },
  { names: ["sqrt", "exp", "log", "tanh", "erf", "erfc", "sin", "cos"], args: { x } },
  { names: ["relu", "sigmoid", "silu", "isNan", "isInf", "logicalNot"], args: { x } },
  { names: ["gelu"], args: { x }, options: { approximate: oneOf("approximation", ["none", "tanh"]) } },
  {
    names: ["add", "subtract", "multiply", "divide", "floorDivide", "remainder", "minimum", "maximum"],
    args: { a: operand, b: operand },
  },
  {
    names: ["equal", "notEqual", "less", "lessEqual", "greater", "greaterEqual"],
    args: { a: operand, b: operand },
  },
  { names: ["logicalAnd", "logicalOr", "logicalXor"], args: { a: operand, b: operand } },
  { names: ["clamp"], args: { x, min: operand, max: operand } },
  { names: ["where"], args: { condition: tensor, a: operand, b: operand }, options: { dtype } },
  { names: ["cast"], args: { x, dtype } },

  { names: ["reshape", "broadcastTo"], args: { x, shape: integers } },
  { names: ["transpose"], args: { x }, options: { axes: integers } },
  {
    names: ["slice"],
    args: {
      x,
      ranges: z.union(
        [sliceRange, listOf(sliceRange, "expected a list")],
        "expected { axis, start, end, step }, or a list of those",
      ),
    },
  },
  { names: ["concat"], args: { tensors: listOf(tensor, "expected a list of names") }, options: { axis } },
  {
    names: ["gather"],
    args: { x, indices: tensor },
    options: { axis, outOfRange: oneOf("choice", ["error", "zero", "clamp"]) },
  },
  { names: ["tril", "triu"], args: { x }, options: { diagonal: integer } },
  { names: ["writeRows"], args: { target: tensor, source: tensor }, options: { start: length, axis } },

  { names: ["zeros"], creates: true, args: { shape }, options: { dtype } },
  { names: ["full"], creates: true, args: { shape, value: scalar }, options: { dtype } },
  {
    names: ["arange"],
    creates: true,
    args: { range: z.union([number, numberRange], "expected a number, or { start, end, step }") },
    options: { dtype },
  },
  {
    names: ["eye"],
    creates: true,
    args: { rows: length },
    options: { columns: length, diagonal: integer, dtype },
  },
  { names: ["randomUniform", "randomNormal"], creates: true, args: { shape }, options: { seed, dtype } },
];

export const operations: ReadonlyMap<string, Signature> = new Map(
  signatures.flatMap((signature) => signature.names.map((name) => [name, signature])),
);
