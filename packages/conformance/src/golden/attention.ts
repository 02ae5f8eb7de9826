// Attention and rotary embeddings. The cases have operands of one kind, so a driver compiles few kernels.

import * as s from "@samebit/core";
import type { Runtime, Tensor } from "@samebit/core";
import { Random, times } from "../random.js";
import { ordinary } from "../values.js";
import { single, type GoldenCase } from "./case.js";
import { fromNumbers, moderate, scaled } from "./inputs.js";

interface Sizes {
  readonly queries: number;
  readonly keys: number;
  /** Of the queries. */
  readonly exponent?: number;
  /** Of the keys, and of the values. */
  readonly factors?: readonly [number, number];
}

const WIDTH = 5;

/** Three heads share keys and values. Those that the mask hides are NaN, and so are the last, which lie past the length. */
function masked(
  name: string,
  { queries, keys, exponent = 0, factors = [1, 1] }: Sizes,
  options: s.AttentionOptions<"f32">,
): GoldenCase {
  const isShown = (key: number): boolean => key % 16 !== 2;
  function operand(runtime: Runtime, at: 0 | 1): Tensor<"f32"> {
    const random = new Random(at + 2);
    const row = (key: number): number[] =>
      times(WIDTH, () => (isShown(key) && key < keys - 1 ? ordinary("f32", random) * factors[at] : NaN));
    return fromNumbers(runtime, "f32", [keys, WIDTH], times(keys, row).flat());
  }
  return single(`attention f32 ${name}`, (runtime) =>
    s.attention(
      scaled(runtime, "f32", [3, queries, WIDTH], exponent),
      operand(runtime, 0),
      operand(runtime, 1),
      {
        mask: fromNumbers(
          runtime,
          "bool",
          [keys],
          times(keys, (key) => Number(isShown(key))),
        ),
        lengths: fromNumbers(runtime, "i32", [], [keys - 1]),
        ...options,
      },
    ),
  );
}

export const attentionCases: readonly GoldenCase[] = [
  masked("causal", { queries: 19, keys: 21 }, { causal: true, scale: 0.01 }),
  masked("of one token", { queries: 1, keys: 533 }, { causal: "lower-right", scale: 0.01 }),
  masked("with widely spread weights", { queries: 1, keys: 40 }, {}),
  masked(
    "with subnormal products",
    { queries: 1, keys: 40, exponent: -70, factors: [1e-20, 1] },
    { scale: 1e38 },
  ),
  masked("with subnormal values", { queries: 1, keys: 40, factors: [1, 1e-40] }, { scale: 0.01 }),
  single("rotary f32", (runtime) => s.rotary(moderate(runtime, "f32", [2, 5, 12]), { positions: 1000 })),
];
