// Exact rewrites of integer operations, so that generators can do index arithmetic without special cases.
// Floats are left alone, but for the products that were marked contractible.

import type { Instruction, Value } from "../ir/kernel.js";
import { operations, type Operation } from "../ir/operations.js";
import { isFloat, type ValueType } from "../ir/types.js";

/** The part of the emitter that a rewrite reads and calls. */
export interface SimplifyContext {
  readonly contractible: ReadonlySet<Value>;
  definitionOf(value: Value): Instruction | undefined;
  constantOf(value: Value): number | undefined;
  constant(value: number, type: ValueType): Value;
  operation(operation: Operation, operands: readonly Value[]): Value;
}

/** The right operand that leaves the left one as it is. */
const IDENTITIES: Partial<Record<Operation, number>> = {
  add: 0,
  sub: 0,
  or: 0,
  xor: 0,
  shl: 0,
  shr: 0,
  mul: 1,
  quotient: 1,
};
const COMMUTATIVE: readonly Operation[] = ["add", "mul", "or", "xor"];

/** A value that equals the operation's result, where there is a simpler one. */
export function simplify(
  emitter: SimplifyContext,
  operation: Operation,
  operands: readonly Value[],
  type: ValueType,
): Value | undefined {
  const left = operands[0];
  const right = operands[1];
  if (!left) return undefined;
  if (operation !== "select" && (isFloat(left.type.scalar) || isFloat(type.scalar)))
    return right && contract(emitter, operation, left, right);
  const third = operands[2];
  const a = emitter.constantOf(left);
  if (operation === "select") return a === 1 || right === third ? right : a === 0 ? third : undefined;

  const b = right && emitter.constantOf(right);
  const c = third && emitter.constantOf(third);
  const isConstant = a !== undefined && (!right || b !== undefined) && (!third || c !== undefined);
  const signature = { operand: left.type.scalar, result: type.scalar };
  const { meaning, domain } = operations[operation];
  if (isConstant && (domain?.(signature)(a, b ?? 0) ?? true)) {
    return emitter.constant(meaning(signature)(a, b ?? 0, c ?? 0), type);
  }
  const identity = operation === "and" && type.scalar === "bool" ? 1 : IDENTITIES[operation];
  if (identity !== undefined && b === identity) return left;
  if (identity !== undefined && a === identity && (operation === "and" || COMMUTATIVE.includes(operation)))
    return right;
  const vanishes =
    operation === "mul" || operation === "and" ? a === 0 || b === 0 : operation === "remainder" && b === 1;
  return vanishes ? emitter.constant(0, type) : undefined;
}

function contract(
  emitter: SimplifyContext,
  operation: Operation,
  left: Value,
  right: Value,
): Value | undefined {
  if (emitter.contractible.size === 0 || (operation !== "add" && operation !== "sub")) return undefined;
  const product = [left, right].find((value) => emitter.contractible.has(value));
  if (!product) return undefined;
  const definition = emitter.definitionOf(product);
  const [a, b] =
    definition?.kind === "operation" && definition.operation === "mul" ? definition.operands : [];
  if (!a || !b) return undefined;
  const signed = (value: Value): Value => (operation === "sub" ? emitter.operation("neg", [value]) : value);
  return emitter.operation("fma", product === left ? [a, b, signed(right)] : [signed(a), b, left]);
}
