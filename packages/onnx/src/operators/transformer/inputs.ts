// Reading a transformer's inputs.

import { reshape, transpose, type Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { formatShape } from "../../values/value.js";
import type { Call } from "../call.js";
import { floatsAt } from "../layers/floats.js";
import type { Floats } from "../types.js";

export { asType, floatsAt } from "../layers/floats.js";
export { indicesOf, widened, type Floats, type Indices } from "../types.js";

export const optionalFloats = (call: Call, at: number): Floats | undefined =>
  call.has(at) ? floatsAt(call, at) : undefined;

export const lengthOf = ({ shape }: Pick<Tensor, "shape">, axis: number): number => shape.at(axis) ?? 1;

export function checkShape(
  name: string,
  { shape }: Pick<Tensor, "shape">,
  expected: readonly number[],
): void {
  if (shape.join() !== expected.join())
    throw invalidInput(`${name} must be ${formatShape(expected)}, not ${formatShape(shape)}`);
}

/** From `[batch, tokens, heads · width]` to `[batch, heads, tokens, width]`. */
export function splitHeads(x: Floats, heads: number): Floats {
  const [batch = 0, tokens = 0, hidden = 0] = x.shape;
  if (x.shape.length !== 3 || heads < 1 || hidden % heads !== 0)
    throw invalidInput(`${formatShape(x.shape)} is not [batch, tokens, hidden] with ${heads} heads`);
  return transpose(reshape(x, [batch, tokens, heads, hidden / heads]), [0, 2, 1, 3]);
}

export function mergeHeads(x: Floats): Floats {
  const [batch = 0, heads = 0, tokens = 0, width = 0] = x.shape;
  return reshape(transpose(x, [0, 2, 1, 3]), [batch, tokens, heads * width]);
}
