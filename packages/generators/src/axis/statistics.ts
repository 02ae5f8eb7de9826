// What is computed from a line: a term for each element, a fold of the terms, and a finish. None of it knows
// of memory or workgroups, so each walk runs every statistic.

import type { ArrayRef, Expr, KernelBuilder } from "@samebit/kernel/internal";
import {
  computeType,
  elementBytes,
  isFloat,
  type ElementType,
  type FloatType,
  type Lanes,
} from "@samebit/kernel/ir";
import { pick, range } from "../lists.js";
import type { Word } from "./access.js";
import { choose, entryWords, fromMaximumKey, LEAST_KEY, mirror } from "./ranking.js";
import { outranks, toMaximumKey, type NumberType } from "./ranking.js";

/** The running result of a fold: one value, or the words of an entry. */
export type State = readonly Expr[];

export interface Fold {
  readonly key: string;
  readonly type: NumberType;
  readonly words: number;
  /** Every word's first value. Combining it with a state changes nothing. */
  readonly identity: number;
  /** Every order and grouping gives one result. */
  readonly isAssociative: boolean;
  combine(a: State, b: State): State;
}

export interface Term {
  readonly key: string;
  /** `index` counts along the axis. `others` are the fold's sources after x. */
  emit(x: Expr, index: Word, ...others: Expr[]): State;
}

export interface Finish {
  readonly key: string;
  /** They reach `emit` in the fold's type. They are not in the key. */
  readonly numbers?: readonly number[];
  emit(state: State, numbers: readonly Expr[]): Expr;
}

/** Without a term the operands are states already, and without a finish the result is one. */
export interface Statistic {
  readonly term?: Term | undefined;
  readonly fold: Fold;
  readonly finish?: Finish | undefined;
}

export function identityOf(k: KernelBuilder, { type, words, identity }: Fold, lanes: Lanes): State {
  return Array<Expr>(words).fill(k.constant(type, identity).splat(lanes));
}

/** A state in variables. */
export interface Running {
  get(): State;
  set(state: State): void;
  add(state: State): void;
}

export function running(k: KernelBuilder, fold: Fold, lanes: Lanes): Running {
  const variables = identityOf(k, fold, lanes).map((word) => k.variable(word));
  const get = (): State => variables.map((variable) => variable.get());
  const set = (state: State): void => variables.forEach((variable, at) => variable.set(pick(state, at)));
  return { get, set, add: (state) => set(fold.combine(get(), state)) };
}

/** States in workgroup memory. A vector's lanes divide its index. */
export interface SharedStates {
  load(index: Word, lanes: Lanes): State;
  store(index: Word, state: State): void;
  add(index: Word, state: State): void;
}

export function sharedStates(k: KernelBuilder, fold: Fold, length: number): SharedStates {
  const arrays = range(fold.words).map((): ArrayRef => k.shared("states", fold.type, length));
  const load = (index: Word, lanes: Lanes): State =>
    arrays.map((array) => array.load(index, { lanes, aligned: true }));
  const store = (index: Word, state: State): void =>
    arrays.forEach((array, word) => array.store(index, pick(state, word), { aligned: true }));
  return {
    load,
    store,
    add: (index, state) => store(index, fold.combine(load(index, pick(state, 0).lanes), state)),
  };
}

/** The state where `keep` holds, and the identity elsewhere. */
export function masked(fold: Fold, keep: Expr<"bool">, state: State): State {
  return state.map((word) => keep.select(word, fold.identity));
}

/** The type that an element is folded in. */
export function numberType(type: ElementType): NumberType {
  const computed = computeType(type);
  return computed === "bool" ? "i32" : computed;
}

export function asNumber(x: Expr): Expr {
  return x.type === "bool" ? x.cast("i32") : x;
}

export function fromNumber(x: Expr, type: ElementType): Expr {
  return type === "bool" ? x.ne(0) : x;
}

/** Each word is a sum of its own. A sum that starts from +0 is never −0, so adding +0 to it is exact. */
export function sumFold(type: NumberType, words = 1): Fold {
  return {
    key: `sum ${type} ${words}`,
    type,
    words,
    identity: 0,
    isAssociative: !isFloat(type),
    combine: (a, b) => a.map((word, at) => word.add(pick(b, at))),
  };
}

export function productFold(type: NumberType): Fold {
  return {
    key: `product ${type}`,
    type,
    words: 1,
    identity: 1,
    isAssociative: !isFloat(type),
    combine: (a, b) => [pick(a, 0).mul(pick(b, 0))],
  };
}

export function maximumFold(type: Exclude<NumberType, "f32">): Fold {
  const identity = { f64: -Infinity, i32: LEAST_KEY, u32: 0 }[type];
  return {
    key: `max ${type}`,
    type,
    words: 1,
    identity,
    isAssociative: true,
    combine: (a, b) => [pick(a, 0).max(pick(b, 0))],
  };
}

export function entryFold(type: NumberType): Fold {
  const words = entryWords(type);
  const combine = (a: State, b: State): State => choose(outranks(a, b), a, b);
  return { key: `best ${words}`, type: "i32", words, identity: LEAST_KEY, isAssociative: true, combine };
}

export function mean(type: FloatType, length: number): Statistic {
  const emit = (state: State, numbers: readonly Expr[]): Expr => pick(state, 0).div(pick(numbers, 0));
  return { fold: sumFold(type), finish: { key: "mean", numbers: [length], emit } };
}

export function extreme(type: NumberType, key: "max" | "min"): Statistic {
  const facing = (x: Expr): Expr => (key === "max" ? x : mirror(x));
  const keyed = type === "f32";
  return {
    term: { key, emit: (x) => [keyed ? toMaximumKey(facing(x)) : facing(x)] },
    fold: maximumFold(keyed ? "i32" : type),
    finish: {
      key: `${key} ${type}`,
      emit: (state) => facing(keyed ? fromMaximumKey(pick(state, 0)) : pick(state, 0)),
    },
  };
}

/** The bytes of one state of each statistic. */
export function stateBytes(statistics: readonly Statistic[]): number {
  return statistics.reduce((sum, { fold }) => sum + fold.words * elementBytes[fold.type], 0);
}
