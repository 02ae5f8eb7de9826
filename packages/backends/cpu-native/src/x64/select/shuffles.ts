// Builds a register from 32-bit words of others, in as few instructions as it knows how.

import type { Virtual } from "../../compiler/code.js";
import type { Mnemonic } from "../assembler/index.js";
import type { Width } from "../output.js";
import { halfOf, times, widthOf, type Machine } from "./machine.js";
import type { VectorSet } from "./vector-set.js";

export type Word = readonly [source: Virtual, index: number];
/** For each word of the result, the index of its source word. `undefined` takes any. */
export type Pattern = readonly (number | undefined)[];

export const matches = (pattern: Pattern, expected: (at: number) => number): boolean =>
  pattern.every((index, at) => index === undefined || index === expected(at));

export const wordsOf = (source: Virtual, first: number, count: number): Word[] =>
  times(count, (at) => [source, first + at]);

/** The four choices that each 128-bit block makes within itself, if all blocks make the same. Those of a second source count from 4. */
function blockPattern(pattern: Pattern, size: number): Pattern | undefined {
  const choices: (number | undefined)[] = times(4, () => undefined);
  for (const [at, index] of pattern.entries()) {
    if (index === undefined) continue;
    const choice = (index % 4) + (index >= size ? 4 : 0);
    if ((index % size) >> 2 !== at >> 2 || (choices[at % 4] ??= choice) !== choice) return undefined;
  }
  return choices;
}

const selector = (choices: Pattern): number =>
  choices.reduce<number>((bits, choice = 0, at) => bits | ((choice % 4) << (2 * at)), 0);

export function permute(m: Machine, set: VectorSet, source: Virtual, pattern: Pattern): Virtual {
  if (matches(pattern, (at) => at)) return source;
  const resultBits = widthOf(pattern.length);
  const broadcast = { sourceBits: 128, speculative: true } as const;
  if (matches(pattern, () => 0)) return m.vector("vbroadcastss", resultBits, [source], broadcast);
  if (resultBits > 128 && matches(pattern, (at) => at % 2))
    return m.vector("vbroadcastsd", resultBits, [source], broadcast);
  const bits = widthOf(Math.max(pattern.length, ...pattern.map((index = 0) => index + 1)));
  const choices = blockPattern(pattern, Infinity);
  if (choices)
    return m.vector("vpermilps", bits, [source], { immediate: selector(choices), speculative: true });
  if (bits > resultBits && matches(pattern, (at) => at + bits / 64)) {
    const upper = { immediate: 1, resultBits: halfOf(bits), inRegisters: true };
    return m.vector(set.halves(bits).extract, bits, [source], upper);
  }
  const indices = times(bits / 32, (at) => pattern[at] ?? 0);
  return m.vector("vpermps", bits, [m.lanes("u32", bits, indices), source]);
}

/** The one instruction that gives this pattern within each block, if there is one. */
function withinBlocks(choices: Pattern): [Mnemonic, number | undefined] | undefined {
  if (matches(choices, (at) => (at >> 1) + (at % 2) * 4)) return ["vunpcklps", undefined];
  if (matches(choices, (at) => 2 + (at >> 1) + (at % 2) * 4)) return ["vunpckhps", undefined];
  const halves = choices.every((choice, at) => choice === undefined || choice >> 2 === at >> 1);
  return halves ? ["vshufps", selector(choices)] : undefined;
}

function merge(m: Machine, set: VectorSet, a: Virtual, b: Virtual, words: readonly Word[]): Virtual {
  const bits: Width = widthOf(Math.max(words.length, ...words.map(([, index]) => index + 1)));
  const size = bits / 32;
  const pattern = words.map(([source, index]) => (source === a ? index : index + size));
  const choices = blockPattern(pattern, size);
  const [mnemonic, immediate] = (choices && withinBlocks(choices)) ?? [];
  if (mnemonic) return m.vector(mnemonic, bits, [a, b], { immediate });
  if (bits > 128 && matches(pattern, (at) => (at < size / 2 ? at : at + size / 2)))
    return m.vector(set.halves(bits).insert, bits, [a, b], { immediate: 1, sourceBits: halfOf(bits) });
  return set.mergeWords(m, bits, a, b, pattern);
}

/** The number of words is a power of two that fits a register. */
export function shuffle(m: Machine, set: VectorSet, words: readonly Word[]): Virtual {
  const [a, b, third] = new Set(words.map(([source]) => source));
  if (!a) throw new RangeError("A shuffle needs words");
  if (!b) {
    const pattern = words.map(([, index]) => index);
    return permute(m, set, a, pattern);
  }
  if (!third) return merge(m, set, a, b, words);
  const half = words.length / 2;
  const halves = [words.slice(0, half), words.slice(half)].map((some) => shuffle(m, set, some));
  const joined = halves.flatMap((source) => wordsOf(source, 0, half));
  return shuffle(m, set, joined);
}

/** Cuts words into registers of up to `size`. */
export function regroup(m: Machine, set: VectorSet, words: readonly Word[], size: number): Virtual[] {
  return times(Math.ceil(words.length / size), (at) =>
    shuffle(m, set, words.slice(at * size, (at + 1) * size)),
  );
}
