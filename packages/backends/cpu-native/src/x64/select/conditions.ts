// A scalar bool as a comparison that sets the flags. Each use repeats the comparison, so the flags never
// outlive an operation.

import type { Operation, Virtual } from "../../compiler/code.js";
import { gpr, RAX, type Condition as Code } from "../assembler/index.js";
import { r32, type Encode, type Output, type Place } from "../output.js";
import type { Integer, Machine } from "./machine.js";

export interface Condition {
  readonly code: Code;
  readonly mnemonic: "cmp" | "test";
  readonly left: Virtual;
  readonly right: Integer;
}

const OPPOSITES: Readonly<Record<Code, Code>> = {
  ...{ e: "ne", b: "ae", be: "a", l: "ge", le: "g", s: "ns", p: "np" },
  ...{ ne: "e", ae: "b", a: "be", ge: "l", g: "le", ns: "s", np: "p" },
};

export const opposite = (condition: Condition): Condition => ({
  ...condition,
  code: OPPOSITES[condition.code],
});

export function compareIntegers(m: Machine, code: Code, left: Integer, right: Integer): Condition {
  return { code, mnemonic: "cmp", left: m.integer(left), right };
}

/** Whether any of the bits is set. */
export const anyOf = (word: Virtual, bits: number): Condition => ({
  code: "ne",
  mnemonic: "test",
  left: word,
  right: bits,
});

const inputsOf = ({ left, right }: Condition): Virtual[] =>
  typeof right === "number" ? [left] : [left, right];
const nameOf = ({ code, mnemonic, right }: Condition): string =>
  `${mnemonic} ${code} ${typeof right === "number" ? right : ""}`;

function setFlags(out: Output, { mnemonic, right }: Condition, a: Place, b: Place): void {
  out.emit(mnemonic, r32(a), typeof right === "number" ? right | 0 : r32(b));
}

export function jumpIf(condition: Condition): Operation<Encode> {
  const encode: Encode = (out, _, a, b) => {
    setFlags(out, condition, a, b);
    out.emit(`j${condition.code}`, out.target);
  };
  return { inputs: inputsOf(condition), inMemory: 0b11, encode };
}

/** 1 where it holds, and otherwise 0. */
export function toInteger(m: Machine, condition: Condition): Virtual {
  return m.general(`set ${nameOf(condition)}`, inputsOf(condition), 0b11, (out, result, a, b) => {
    setFlags(out, condition, a, b);
    out.emit(`set${condition.code}`, gpr(RAX, 8));
    out.emit("movzx", r32(result), gpr(RAX, 8));
  });
}

export function choose(m: Machine, condition: Condition, ifTrue: Integer, ifFalse: Integer): Virtual {
  const inputs = [m.integer(ifTrue), m.integer(ifFalse), ...inputsOf(condition)];
  return m.general(`choose ${nameOf(condition)}`, inputs, 0b1111, (out, result, yes, no, a, b) => {
    setFlags(out, condition, a, b);
    if (result === yes) {
      out.emit(`cmov${OPPOSITES[condition.code]}`, r32(result), r32(no));
      return;
    }
    if (result !== no) out.emit("mov", r32(result), r32(no));
    out.emit(`cmov${condition.code}`, r32(result), r32(yes));
  });
}
