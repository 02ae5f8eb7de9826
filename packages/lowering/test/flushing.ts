// Arithmetic that flushes subnormal operands and results, written in the IR so that the CPU can imitate it.

import { isTiny, signOf, withHigh } from "../src/math/format.js";

const flush = (x) => isTiny(x).select(withHigh(x.like(0), signOf(x)), x);

/** The replacement for an operation on floats, or false where it needs none. */
export const flushing = (operation, [a, ...rest]) =>
  ["add", "sub", "mul", "fma"].includes(operation) && flush(flush(a).apply(operation, rest.map(flush)));
