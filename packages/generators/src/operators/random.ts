// Random numbers from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as
// 1, 2, 3"). Each element has a block of its own, so it depends on the seed and its position alone.

import type { Expr } from "@samebit/kernel/internal";
import { mayFlush } from "@samebit/lowering";
import type { ElementProgram, ElementValues } from "../elementwise/program.js";
import { argumentAt, programOf } from "./define.js";

type Block = readonly [Expr, Expr, Expr, Expr];

const ROUNDS = 10;
const MULTIPLIERS = [0xd2511f53, 0xcd9e8d57] as const;
const KEY_STEPS = [0x9e3779b9, 0xbb67ae85] as const;

/** The counter's second word, so that the distributions are independent under one seed. */
const STREAMS = { uniform: 0, normal: 1 };
const PRECISION = { f64: 53, f32: 24, f16: 11, bf16: 8 };

type RandomType = keyof typeof PRECISION;

function philox(values: ElementValues, stream: number): Block {
  const { index } = values;
  let [low, high] = [argumentAt(values, 0), argumentAt(values, 1)];
  let block: Block = [index, index.like(stream), index.like(0), index.like(0)];
  for (let round = 0; round < ROUNDS; round++) {
    const [a, b, c, d] = block;
    block = [
      c.apply("mulHigh", [MULTIPLIERS[1]]).xor(b).xor(low),
      c.mul(MULTIPLIERS[1]),
      a.apply("mulHigh", [MULTIPLIERS[0]]).xor(d).xor(high),
      a.mul(MULTIPLIERS[0]),
    ];
    [low, high] = [low.add(KEY_STEPS[0]), high.add(KEY_STEPS[1])];
  }
  return block;
}

/** The leading bits of two words as a fraction. It takes only as many as the type holds, so it never rounds to 1. */
function fraction(first: Expr, second: Expr, type: RandomType): Expr {
  const bits = PRECISION[type];
  if (type !== "f64") {
    const leading = first.shr(32 - bits).bitcast("i32");
    return leading.cast("f32").mul(2 ** -bits);
  }
  const [upper, lower] = [first.cast("f64"), second.shr(64 - bits).cast("f64")];
  return upper.mul(2 ** -32).add(lower.mul(2 ** -bits));
}

/** By Box and Muller's transform. */
function normal([a, b, c, d]: Block, type: "f64" | "f32"): Expr {
  const [u, v] = [fraction(a, b, type), fraction(c, d, type)];
  const radius = u.like(1).sub(u).log().mul(-2).sqrt();
  return radius.mul(v.mul(2 * Math.PI).cos());
}

/** Its arguments are the seed's low and high words. */
export function randomProgram(distribution: keyof typeof STREAMS, type: RandomType): ElementProgram {
  return programOf(`${distribution} ${type}`, () => ({
    inputs: [],
    arguments: ["u32", "u32"],
    output: type,
    usesIndex: true,
    emit: (values) =>
      // No step comes near a subnormal.
      mayFlush(values.index, () => {
        const block = philox(values, STREAMS[distribution]);
        if (distribution === "uniform") return fraction(block[0], block[1], type);
        return normal(block, type === "f64" ? type : "f32");
      }),
  }));
}
