// The shapes of a convolution and of attention, and their elements in f64.

import { elementCount, sumOver, valueAt } from "./data.js";
import type { Attention, Convolution } from "./protocol.js";

export const paddingOf = ({ window }: Convolution): number => (window - 1) / 2;

/** The image is operand 0, and has the result's shape. The weights are operand 1. */
export function convolutionShapes(task: Convolution): Record<"image" | "weights", number[]> {
  const { channels, size, window, groups = 1 } = task;
  return { image: [1, channels, size, size], weights: [channels, channels / groups, window, window] };
}

export function convolutionAt(task: Convolution, index: number): number {
  const { channels, size, window, groups = 1 } = task;
  const [channel, row, column] = [
    Math.floor(index / size ** 2),
    Math.floor(index / size) % size,
    index % size,
  ];
  const inGroup = channels / groups;
  const terms = inGroup * window ** 2;
  return sumOver(terms, (at) => {
    const source = channel - (channel % inGroup) + Math.floor(at / window ** 2);
    const [y, x] = [
      row + (Math.floor(at / window) % window) - paddingOf(task),
      column + (at % window) - paddingOf(task),
    ];
    if (Math.min(y, x) < 0 || Math.max(y, x) >= size) return 0;
    return valueAt(0, (source * size + y) * size + x) * valueAt(1, channel * terms + at);
  });
}

/** Of each operand and the result. The queries are operand 0. The keys are operand 1, and the values follow them. */
export const attentionShape = ({ batch, heads, tokens, width }: Attention): number[] => [
  batch,
  heads,
  tokens,
  width,
];

export function attentionAt(task: Attention, index: number): number {
  const { tokens, width, causal } = task;
  const [query, column] = [Math.floor(index / width), index % width];
  const firstKey = query - (query % tokens);
  const firstValue = elementCount(attentionShape(task));
  let [total, weighted] = [0, 0];
  for (let key = firstKey; key < (causal ? query + 1 : firstKey + tokens); key++) {
    const score = sumOver(width, (at) => valueAt(0, query * width + at) * valueAt(1, key * width + at));
    const weight = Math.exp(score / Math.sqrt(width));
    total += weight;
    weighted += weight * valueAt(1, firstValue + key * width + column);
  }
  return weighted / total;
}
