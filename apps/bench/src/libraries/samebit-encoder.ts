// BERT's layers in Samebit's public operations.

import { add, attention, gelu, layerNorm, matmul, reshape, transpose, type Tensor } from "@samebit/core";
import type { Affine, EncoderLayer } from "../data.js";

type Floats = Tensor<"f32">;

const linear = (x: Floats, { weight, bias }: Affine<Floats>): Floats => add(matmul(x, weight), bias);

function attend(x: Floats, layer: EncoderLayer<Floats>, heads: number): Floats {
  const [batch = 0, tokens = 0] = x.shape;
  const swap = { axes: [0, 2, 1, 3] };
  const project = (affine: Affine<Floats>): Floats =>
    transpose(reshape(linear(x, affine), [batch, tokens, heads, -1]), swap);
  const attended = attention(project(layer.query), project(layer.key), project(layer.value));
  return linear(reshape(transpose(attended, swap), x.shape), layer.output);
}

export function encode(input: Floats, layers: readonly EncoderLayer<Floats>[], heads: number): Floats {
  return layers.reduce((x, layer) => {
    const attended = layerNorm(add(attend(x, layer, heads), x), layer.attentionNorm);
    const hidden = gelu(linear(attended, layer.expand));
    return layerNorm(add(linear(hidden, layer.contract), attended), layer.outputNorm);
  }, input);
}
