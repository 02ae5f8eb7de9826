import { diagonalArguments, triangleProgram } from "@samebit/generators";
import type { DType } from "../tensor/host-data.js";
import { formatShape } from "../tensor/layout.js";
import type { Tensor } from "../tensor/tensor.js";
import { Call, type CallOptions } from "./call.js";

export interface DiagonalOptions extends CallOptions {
  /** 0, the default, is the main diagonal. Positive ones lie above it. */
  readonly diagonal?: number | undefined;
}

/** The arguments of a program over the diagonals of the last two axes. */
export function chooseDiagonal(call: Call, shape: readonly number[], options?: DiagonalOptions): number[] {
  const [rows, columns] = shape.slice(-2);
  const diagonal = options?.diagonal ?? 0;
  if (rows === undefined || columns === undefined)
    throw call.invalid(`it needs at least two axes, and the shape is ${formatShape(shape)}`);
  if (!Number.isInteger(diagonal)) throw call.invalid(`\`diagonal\` must be a whole number, not ${diagonal}`);
  return diagonalArguments(rows, columns, diagonal);
}

function triangle(half: "tril" | "triu") {
  return <T extends DType>(x: Tensor<T>, options?: DiagonalOptions): Tensor<T> => {
    const call = new Call(half, [x], options);
    return call.map(triangleProgram(half, x.dtype), x.shape, [x], chooseDiagonal(call, x.shape, options));
  };
}

/** A copy with zeros above a diagonal of the last two axes. */
export const tril = triangle("tril");

/** A copy with zeros below a diagonal of the last two axes. */
export const triu = triangle("triu");
