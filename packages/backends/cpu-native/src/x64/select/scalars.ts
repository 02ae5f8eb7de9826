// The IR's operations on scalar integers and bools, in general registers.

import type { Operation, ValueType } from "@samebit/kernel/ir";
import { VECTOR, type Virtual } from "../../compiler/code.js";
import { gpr, RAX, type Condition as Code } from "../assembler/index.js";
import { r32, r64, vec, type Encode } from "../output.js";
import { choose, compareIntegers, opposite } from "./conditions.js";
import type { Integer } from "./machine.js";
import { at, type MaskTest, type Selected, type Selection } from "./values.js";

const CODES: Readonly<Record<string, readonly [unsigned: Code, signed: Code] | undefined>> = {
  eq: ["e", "e"],
  ne: ["ne", "ne"],
  lt: ["b", "l"],
  le: ["be", "le"],
};

const isPowerOfTwo = (value: Integer): value is number =>
  typeof value === "number" && value > 0 && Number.isInteger(Math.log2(value));

/** In f64, where it is exact. Unlike `div` it needs no particular register, and cannot trap. */
function quotient(s: Selection, signed: boolean, a: Integer, b: Integer): Virtual {
  if (!signed && isPowerOfTwo(b)) return s.arithmetic("shr", a, Math.log2(b));
  const encode: Encode = (out, result, value) => {
    out.emit("vxorps", vec(result, 128), vec(result, 128), vec(result, 128));
    out.emit("vcvtsi2sd", vec(result, 128), vec(result, 128), r64(value));
  };
  const floats = [a, b].map((value) => {
    if (typeof value === "number") return s.lanes("f64", 128, [value]);
    const inputs = [signed ? s.signExtend(value) : value];
    return s.pure("vcvtsi2sd", VECTOR, 128, { inputs, inMemory: 0, encode });
  });
  return s.general("truncate", [s.vector("vdivsd", 128, floats)], 0, (out, result, ratio) => {
    out.emit("vcvttsd2si", gpr(RAX, 64), vec(ratio, 128));
    out.emit("mov", r32(result), r32(RAX));
  });
}

function shift(s: Selection, mnemonic: "shl" | "shr" | "sar", a: Integer, b: Integer): Virtual {
  if (typeof b === "number") return s.arithmetic(mnemonic, a, b & 31);
  return s.general(`${mnemonic}x`, [s.integer(a), b], 1, (out, result, value, count) =>
    out.emit(`${mnemonic}x`, r32(result), r32(value), r32(count)),
  );
}

function integer(
  s: Selection,
  operation: Operation,
  signed: boolean,
  a: Integer,
  b: Integer,
): Virtual | undefined {
  switch (operation) {
    case "add":
    case "sub":
    case "and":
    case "or":
    case "xor":
      return s.arithmetic(operation, a, b);
    case "mul":
      return isPowerOfTwo(b) ? s.arithmetic("shl", a, Math.log2(b)) : s.arithmetic("imul", a, b);
    case "neg":
      return s.arithmetic("sub", 0, a);
    case "not":
      return s.arithmetic("xor", a, -1);
    case "quotient":
      return quotient(s, signed, a, b);
    case "remainder":
      if (!signed && isPowerOfTwo(b)) return s.arithmetic("and", a, b - 1);
      return s.arithmetic("sub", a, s.arithmetic("imul", quotient(s, signed, a, b), b));
    case "min":
      return choose(s, compareIntegers(s, signed ? "l" : "b", a, b), a, b);
    case "max":
      return choose(s, compareIntegers(s, signed ? "l" : "b", a, b), b, a);
    case "mulHigh":
      return s.arithmetic("shr", s.arithmetic("imul", s.integer(a), s.integer(b), 64), 32, 64);
    case "leadingZeros":
      return s.general("lzcnt", [s.integer(a)], 1, (out, result, x) =>
        out.emit("lzcnt", r32(result), r32(x)),
      );
    case "shl":
      return shift(s, "shl", a, b);
    case "shr":
      return shift(s, signed ? "sar" : "shr", a, b);
    default:
      return undefined;
  }
}

/** A tree of `or` or of `and` over a vector's lanes becomes one test of its mask. */
function mergedTest(
  s: Selection,
  operation: Operation,
  left: MaskTest,
  right: MaskTest,
): Selected | undefined {
  const all = operation === "and";
  if ((!all && operation !== "or") || left.word !== right.word) return undefined;
  const fits = [left, right].every((test) => test.all === all || isPowerOfTwo(test.bits));
  return fits ? s.fromMaskTest({ word: left.word, bits: (left.bits | right.bits) >>> 0, all }) : undefined;
}

/** Gives `undefined` for an operation that is done in vectors. */
export function scalarOperation(
  s: Selection,
  operation: Operation,
  operands: readonly Selected[],
  type: ValueType,
): Selected | undefined {
  const first = at(operands, 0);
  const last = at(operands, operands.length - 1);
  if (operation === "select") {
    const [ifTrue, ifFalse] = [s.integerOf(at(operands, 1)), s.integerOf(last)];
    return { type, parts: [choose(s, s.conditionOf(first), ifTrue, ifFalse)] };
  }
  if (operation === "not" && type.scalar === "bool")
    return { type, condition: opposite(s.conditionOf(first)) };
  const merged = first.maskTest && last.maskTest && mergedTest(s, operation, first.maskTest, last.maskTest);
  if (merged) return merged;
  const a = s.integerOf(first);
  const b = s.integerOf(last);
  const signed = first.type.scalar === "i32";
  const code = CODES[operation]?.[signed ? 1 : 0];
  if (code) return { type, condition: compareIntegers(s, code, a, b) };
  const result = integer(s, operation, signed, a, b);
  return result && { type, parts: [result] };
}
