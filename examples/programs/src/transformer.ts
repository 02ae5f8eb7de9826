// One transformer block with causal attention. A token's output has the same bits whatever else is in
// its batch, and whatever tokens follow it.

import { add, attention, gelu, layerNorm, matmul, multiply, randomNormal, reshape } from "@samebit/core";
import { transpose, type Runtime, type Tensor } from "@samebit/core";

type Floats = Tensor<"f32">;

interface Linear {
  readonly weight: Floats;
  readonly bias: Floats;
}

export interface Weights extends Readonly<
  Record<"query" | "key" | "value" | "output" | "expand" | "contract", Linear>
> {
  readonly heads: number;
}

export function randomWeights(
  runtime: Runtime,
  { width, heads, seed }: { width: number; heads: number; seed: number },
): Weights {
  let draws = 0;
  const random = (shape: number[]): Floats =>
    multiply(randomNormal(runtime, shape, { seed: seed * 100 + draws++ }), 1 / Math.sqrt(width));
  const linear = (from: number, to: number): Linear => ({ weight: random([from, to]), bias: random([to]) });
  return runtime.scope(() => ({
    heads,
    query: linear(width, width),
    key: linear(width, width),
    value: linear(width, width),
    output: linear(width, width),
    expand: linear(width, 4 * width),
    contract: linear(4 * width, width),
  }));
}

const apply = (x: Floats, { weight, bias }: Linear): Floats => add(matmul(x, weight), bias);

function attend(x: Floats, weights: Weights): Floats {
  const [batch = 0, tokens = 0] = x.shape;
  const swap = { axes: [0, 2, 1, 3] };
  const byHead = (layer: Linear): Floats =>
    transpose(reshape(apply(x, layer), [batch, tokens, weights.heads, -1]), swap);
  const heads = attention(byHead(weights.query), byHead(weights.key), byHead(weights.value), {
    causal: true,
  });
  return apply(reshape(transpose(heads, swap), x.shape), weights.output);
}

/** `x` is `[batch, tokens, width]`. */
export function transformerBlock(x: Floats, weights: Weights): Floats {
  return x.runtime.scope(() => {
    const attended = add(x, attend(layerNorm(x), weights));
    return add(attended, apply(gelu(apply(layerNorm(attended), weights.expand)), weights.contract));
  });
}
