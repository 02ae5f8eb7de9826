import { abs, cast, einsum, greaterEqual, matmul, type Tensor } from "@samebit/core";
import type { Call } from "../call.js";
import type { Operators } from "../operator.js";
import { failPastInt32, type Numbers } from "../types.js";
import { shapeAs } from "./checks.js";

/** 2³¹, less what rounding can take from a sum of magnitudes in f32. */
const MAX_MAGNITUDE = 0x7f000000;

/**
 * Sums of products in the inputs' type. i64 must not wrap, so the same sums are taken of its magnitudes, which bound
 * the result. `compute` must then take its own factors as magnitudes too.
 */
function product(
  call: Call,
  compute: (operands: Numbers[], factor: (value: number) => number) => Numbers,
): Tensor {
  const operands = call.inputs.flatMap((_, at) => call.optional(at) ?? []) as Numbers[];
  const result = compute(operands, (value) => value);
  const type = call.type(0);
  if (type === "i8" || type === "u8") return cast(result, type);
  if (type !== "i64") return result;
  const bound = compute(
    operands.map((operand) => abs(cast(operand, "f32"))),
    Math.abs,
  );
  return failPastInt32(result, greaterEqual(bound, MAX_MAGNITUDE), call);
}

function gemm(call: Call): Tensor {
  const { attributes } = call;
  for (const at of [0, 1]) shapeAs(call, at, ["rows", "columns"]);
  return product(call, ([a, b, c], factor) =>
    matmul(a as Numbers, b as Numbers, {
      transposeA: attributes.flag("transA"),
      transposeB: attributes.flag("transB"),
      alpha: factor(attributes.float("alpha", 1)),
      ...(c && { c, beta: factor(attributes.float("beta", 1)) }),
    }),
  );
}

export const products: Operators = {
  MatMul: { run: (call) => product(call, ([a, b]) => matmul(a as Numbers, b as Numbers)) },
  Gemm: { run: gemm },
  Einsum: { run: (call) => product(call, (operands) => einsum(call.attributes.text("equation"), operands)) },
};
