// Operations on the bits of integers. A signed integer is in two's complement.

import type { Expr } from "@samebit/kernel/internal";
import { binary, unary, type Binary, type Unary } from "../operator.js";
import { INTEGERS, type IntegerDType } from "../types.js";

const BITS = [...INTEGERS, "bool"] as const;

export const bitwiseAnd: Binary<IntegerDType | "bool"> = binary("bitwiseAnd", BITS, "`a & b`", (a, b) =>
  a.and(b),
);
export const bitwiseOr: Binary<IntegerDType | "bool"> = binary(
  "bitwiseOr",
  BITS,
  "The bits of either",
  (a, b) => a.or(b),
);
export const bitwiseXor: Binary<IntegerDType | "bool"> = binary("bitwiseXor", BITS, "`a ^ b`", (a, b) =>
  a.xor(b),
);
export const bitwiseNot: Unary<IntegerDType | "bool"> = unary("bitwiseNot", BITS, "`~x`", (x) => x.not());

/** A negative count is past the width too. A byte is held in 32 bits, so its own width needs no test. */
const isPastWidth = (count: Expr): Expr<"bool"> => count.bitcast("u32").ge(32);

/** `a << b`. A count that is negative, or at least the type's width, gives 0. */
export const leftShift: Binary<IntegerDType> = binary(
  "leftShift",
  INTEGERS,
  "`a << b`. A count that is negative, or at least the type's width, gives 0",
  (a, b) => isPastWidth(b).select(0, a.shl(b)),
);
/** `a >> b`, keeping the sign. A count that is negative, or at least the type's width, gives 0 or −1. */
export const rightShift: Binary<IntegerDType> = binary(
  "rightShift",
  INTEGERS,
  "`a >> b`, keeping the sign. A count that is negative, or at least the type's width, gives 0 or −1",
  (a, b) => isPastWidth(b).select(a.type === "i32" ? a.shr(31) : 0, a.shr(b)),
);
