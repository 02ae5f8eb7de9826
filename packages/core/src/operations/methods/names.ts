// Which operations are methods of a tensor, and under what names.

import type { Signature } from "../define.js";

/** The kernel builder's names, by the operation that each stands for. */
const SHORT_NAMES: Readonly<Partial<Record<string, string>>> = {
  subtract: "sub",
  multiply: "mul",
  divide: "div",
  negative: "neg",
  equal: "eq",
  notEqual: "ne",
  less: "lt",
  lessEqual: "le",
  greater: "gt",
  greaterEqual: "ge",
  isNan: "isNaN",
  bitwiseAnd: "and",
  bitwiseOr: "or",
  bitwiseXor: "xor",
  bitwiseNot: "not",
  leftShift: "shl",
  rightShift: "shr",
  where: "select",
};

/** None, unless its first argument can be a tensor. */
export function methodNames({ name, takesRuntime, parameters }: Signature): string[] {
  const [first] = Object.values(parameters);
  if (takesRuntime || (first !== "tensor" && first !== "operand")) return [];
  // PyTorch's `x.where` takes the condition second, so that name would mislead.
  return [name === "where" ? [] : name, SHORT_NAMES[name] ?? []].flat();
}
