// Plain JavaScript has no type check, and an option that is ignored gives wrong numbers with no sign of it.

import { invalid } from "../errors.js";
import { Tensor } from "../tensor/tensor.js";

const TAKEN: readonly (readonly [operations: string, options: string])[] = [
  ["matmul", "transposeA transposeB alpha beta c outputType matrixUnits"],
  ["softmax logSoftmax topK concat", "axis"],
  ["gather", "axis outOfRange"],
  ["sum mean max min argmax argmin", "axis keepDims"],
  ["layerNorm rmsNorm", "axis weight bias epsilon"],
  ["gelu", "approximate"],
  ["transpose", "axes"],
  ["tril triu", "diagonal"],
  ["writeRows", "start axis"],
  ["where zeros full arange", "dtype"],
  ["eye", "columns diagonal dtype"],
  ["randomUniform randomNormal", "seed dtype"],
];

const BY_OPERATION = new Map(
  TAKEN.flatMap(([operations, options]) =>
    operations.split(" ").map((operation) => [operation, [...options.split(" "), "grants"]] as const),
  ),
);

/** `accepted` is for a caller that is not one of the library's operations. */
export function checkOptionNames(
  operation: string,
  options: unknown,
  accepted: readonly string[] = BY_OPERATION.get(operation) ?? ["grants"],
): void {
  if (options === undefined) return;
  // An axis, a list of axes or a tensor is often given in their place.
  if (typeof options !== "object" || options === null || Array.isArray(options) || options instanceof Tensor)
    throw invalid(operation, "the last argument must be an object of named options");
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined && !accepted.includes(name))
      throw invalid(operation, `it has no option ${name}, only ${accepted.join(", ")}`);
  }
}
