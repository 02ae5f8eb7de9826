// The table of operations: each one's type rule and meaning. A dialect is a record over it.
//
// Floats round once, to nearest even, and are never contracted or reassociated. A NaN's sign and payload
// are unspecified. Integers wrap. Outside its `domain` an operation is undefined: the builder guards
// every such case, so backends need not, and the interpreter reports any that slips through.

import { bitsOfF32, f32FromBits, fromWords, narrowF16, widenF16, wordsOfF64 } from "./float-bits.js";
import { fmaF32, fmaF64 } from "./fused-multiply-add.js";
import type { ScalarType } from "./types.js";

/** The type of the operands (of `select`, the two choices), and of the result. */
export interface Signature {
  readonly operand: ScalarType;
  readonly result: ScalarType;
}

/** Over one lane. Integers are numbers in their type's range, and a bool is 0 or 1. */
export type Meaning = (a: number, b: number, c: number) => number;

export interface OperationRule {
  readonly arity: 1 | 2 | 3;
  readonly operands: readonly ScalarType[];
  /** The operands' type when left out. A list is for the instruction to choose from. */
  readonly result?: ScalarType | readonly ScalarType[];
  readonly meaning: (signature: Signature) => Meaning;
  readonly domain?: (signature: Signature) => (a: number, b: number) => boolean;
}

const FLOATS = ["f64", "f32"] as const;
const INTEGERS = ["i32", "u32"] as const;
const NUMBERS = [...FLOATS, ...INTEGERS] as const;
const BITS = [...INTEGERS, "bool"] as const;
const WORDS = ["f32", ...INTEGERS] as const;

/** Rounds or wraps a number into a type. f64 is wide enough that `+ − × ÷ √` of f32 round only once. */
export const fit: Readonly<Record<ScalarType, (value: number) => number>> = {
  f64: (value) => value,
  f32: Math.fround,
  i32: (value) => value | 0,
  u32: (value) => value >>> 0,
  bool: (value) => value & 1,
};

function rule(arity: 1 | 2 | 3, operands: readonly ScalarType[], exact: Meaning): OperationRule {
  return {
    arity,
    operands,
    meaning: ({ result }) => {
      const round = fit[result];
      return (a, b, c) => round(exact(a, b, c));
    },
  };
}

function comparison(operands: readonly ScalarType[], test: (a: number, b: number) => boolean): OperationRule {
  return { arity: 2, operands, result: "bool", meaning: () => (a, b) => (test(a, b) ? 1 : 0) };
}

const divisible = () => (a: number, b: number) => b !== 0 && !(a === -(2 ** 31) && b === -1);
const shiftable = () => (_: number, b: number) => b >= 0 && b < 32;

function convertible({ result }: Signature): (a: number) => boolean {
  if (result === "i32") return (a) => a > -(2 ** 31) - 1 && a < 2 ** 31;
  return result === "u32" ? (a) => a > -1 && a < 2 ** 32 : () => true;
}

function multiply({ result }: Signature): Meaning {
  const round = fit[result];
  return result === "f32" || result === "f64" ? (a, b) => round(a * b) : (a, b) => round(Math.imul(a, b));
}

function multiplyHigh(a: number, b: number): number {
  return Math.floor(((a >>> 16) * b + Math.floor(((a & 0xffff) * b) / 0x10000)) / 0x10000);
}

function dotBytes(a: number, b: number, c: number): number {
  let sum = c;
  for (let shift = 0; shift < 32; shift += 8) sum += ((a << shift) >>> 24) * ((b << shift) >> 24);
  return sum;
}

function roundEven(a: number): number {
  const nearest = Math.round(Math.abs(a));
  return Math.sign(a) * (nearest - Math.abs(a) === 0.5 ? nearest - (nearest % 2) : nearest);
}

function bitcast({ operand, result }: Signature): Meaning {
  const read = operand === "f32" ? bitsOfF32 : fit.u32;
  const write = result === "f32" ? f32FromBits : fit[result];
  return (a) => write(read(a));
}

/** Every backend implements these. */
const required = {
  add: rule(2, NUMBERS, (a, b) => a + b),
  sub: rule(2, NUMBERS, (a, b) => a - b),
  mul: { arity: 2, operands: NUMBERS, meaning: multiply },
  neg: rule(1, NUMBERS, (a) => -a),
  /** A device that splits it is found by the probe, and then never sees it under strict math. */
  fma: { arity: 3, operands: FLOATS, meaning: ({ result }) => (result === "f32" ? fmaF32 : fmaF64) },
  floor: rule(1, FLOATS, Math.floor),
  roundEven: rule(1, FLOATS, roundEven),

  /** Rounds toward zero. */
  quotient: { ...rule(2, INTEGERS, (a, b) => Math.trunc(a / b)), domain: divisible },
  /** Has the sign of the dividend. */
  remainder: { ...rule(2, INTEGERS, (a, b) => a % b), domain: divisible },
  min: rule(2, INTEGERS, (a, b) => Math.min(a, b)),
  max: rule(2, INTEGERS, (a, b) => Math.max(a, b)),
  /** The upper half of the 64-bit product. */
  mulHigh: rule(2, ["u32"], multiplyHigh),
  /** 32 for zero. */
  leadingZeros: rule(1, ["u32"], Math.clz32),
  and: rule(2, BITS, (a, b) => a & b),
  or: rule(2, BITS, (a, b) => a | b),
  xor: rule(2, BITS, (a, b) => a ^ b),
  not: rule(1, BITS, (a) => ~a),
  shl: { ...rule(2, INTEGERS, (a, b) => a << b), domain: shiftable },
  /** An i32 keeps its sign. */
  shr: { ...rule(2, INTEGERS, (a, b) => (a < 0 ? a >> b : a >>> b)), domain: shiftable },

  eq: comparison(NUMBERS, (a, b) => a === b),
  /** The only comparison that holds of a NaN. */
  ne: comparison(NUMBERS, (a, b) => a !== b),
  lt: comparison(NUMBERS, (a, b) => a < b),
  le: comparison(NUMBERS, (a, b) => a <= b),
  /** `select(condition, ifTrue, ifFalse)`. It moves bits, so it keeps subnormals. */
  select: { arity: 3, operands: [...NUMBERS, "bool"], meaning: () => (a, b, c) => (a ? b : c) },

  /** Between two different types, one of them a float. To an integer it rounds toward zero. */
  convert: { ...rule(1, NUMBERS, (a) => a), result: NUMBERS, domain: convertible },
  /** Between two different types. */
  bitcast: { arity: 1, operands: WORDS, result: WORDS, meaning: bitcast },
  lowWord: { ...rule(1, ["f64"], (a) => wordsOfF64(a)[0]), result: "u32" },
  highWord: { ...rule(1, ["f64"], (a) => wordsOfF64(a)[1]), result: "u32" },
  /** `fromWords(low, high)`. */
  fromWords: { ...rule(2, ["u32"], fromWords), result: "f64" },
} as const satisfies Record<string, OperationRule>;

/**
 * A backend sees one of these only if its capabilities list it; otherwise core builds it from the required
 * ones. The transcendental functions have no exact native form, so they arrive only under fast math.
 */
const optional = {
  div: rule(2, FLOATS, (a, b) => a / b),
  sqrt: rule(1, FLOATS, Math.sqrt),
  /** NaN propagates, and −0 is below +0. */
  minimum: rule(2, FLOATS, (a, b) => Math.min(a, b)),
  maximum: rule(2, FLOATS, (a, b) => Math.max(a, b)),
  /** From the bits of an f16, with the upper half zero. */
  widenF16: { ...rule(1, ["u32"], widenF16), result: "f32" },
  /** To the bits of an f16, with the upper half zero. */
  narrowF16: { ...rule(1, ["f32"], narrowF16), result: "u32" },
  /** `dotBytes(a, b, c)` adds to c the products of a's four bytes, as u8, with b's, as i8. Nothing saturates. */
  dotBytes: rule(3, ["i32"], dotBytes),
  exp: rule(1, FLOATS, Math.exp),
  log: rule(1, FLOATS, Math.log),
  tanh: rule(1, FLOATS, Math.tanh),
  sin: rule(1, FLOATS, Math.sin),
  cos: rule(1, FLOATS, Math.cos),
} as const satisfies Record<string, OperationRule>;

function lowered(): never {
  throw new TypeError("This operation is defined by its lowering, and no device runs it");
}

/** Core always builds these from the others. */
const composite = {
  erf: { arity: 1, operands: FLOATS, meaning: lowered },
  erfc: { arity: 1, operands: FLOATS, meaning: lowered },
  expm1: { arity: 1, operands: FLOATS, meaning: lowered },
  log1p: { arity: 1, operands: FLOATS, meaning: lowered },
  tan: { arity: 1, operands: FLOATS, meaning: lowered },
  /** `atan2(y, x)`. */
  atan2: { arity: 2, operands: FLOATS, meaning: lowered },
  pow: { arity: 2, operands: FLOATS, meaning: lowered },
} as const satisfies Record<string, OperationRule>;

export type RequiredOperation = keyof typeof required;
export type OptionalOperation = keyof typeof optional;
export type Operation = RequiredOperation | OptionalOperation | keyof typeof composite;

/** What a backend supplies for each operation. Forgetting a required one fails the type check. */
export type OperationTable<T> = Readonly<Record<RequiredOperation, T> & Partial<Record<Operation, T>>>;

export const operations: Readonly<Record<Operation, OperationRule>> = {
  ...required,
  ...optional,
  ...composite,
};

export function isRequired(operation: Operation): operation is RequiredOperation {
  return operation in required;
}
