// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"), in a kernel and
// on the host. It turns a key of two words and a counter of four into four random words.

import type { Expr } from "@samebit/kernel/internal";

export type Block = readonly [Expr, Expr, Expr, Expr];

const ROUNDS = 10;
const MULTIPLIERS = [0xd2511f53, 0xcd9e8d57] as const;
const KEY_STEPS = [0x9e3779b9, 0xbb67ae85] as const;

/** The counter's second word, so that the uses of one seed are independent. */
export const STREAMS = {
  uniform: 0,
  normal: 1,
  integer: 2,
  permutation: 3,
  categorical: 4,
  seed: 5,
} as const;

export function philox([low, high]: readonly [Expr, Expr], counter: Block): Block {
  let block = counter;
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

const word = (value: bigint): bigint => BigInt.asUintN(32, value);

/** The seed that `derivedSeedProgram` computes on a device. */
export function derivedSeed(seed: bigint, label: bigint): bigint {
  let [low, high] = [word(seed), seed >> 32n];
  let [a, b, c, d] = [word(label), BigInt(STREAMS.seed), label >> 32n, 0n];
  for (let round = 0; round < ROUNDS; round++) {
    const [first, second] = [a * BigInt(MULTIPLIERS[0]), c * BigInt(MULTIPLIERS[1])];
    [a, b, c, d] = [(second >> 32n) ^ b ^ low, word(second), (first >> 32n) ^ d ^ high, word(first)];
    [low, high] = [word(low + BigInt(KEY_STEPS[0])), word(high + BigInt(KEY_STEPS[1]))];
  }
  return a | (b << 32n);
}
