// Indices that move by a fixed stride in a loop. Unless one wraps, it lies between its first value and its last, so
// those two can be tested before the loop in place of every trip's.

import { Expr } from "../builder/expression.js";
import type { Instruction, Value } from "../ir/kernel.js";
import { definitionsIn } from "../ir/walk.js";
import type { Rewriter } from "./rewriter.js";

type U32 = Expr<"u32">;

export class Strides {
  readonly #loop: Instruction<"for">;
  readonly #definitions: ReadonlyMap<Value, Instruction>;
  readonly #degrees = new Map<Value, number>();

  constructor(loop: Instruction<"for">) {
    this.#loop = loop;
    this.#definitions = definitionsIn(loop.body);
  }

  /** In the loop's index, modulo 2³²: 0 for a value that the loop does not change, and 1 for a fixed stride. */
  degreeOf(value: Value): number {
    const degree = this.#degrees.get(value) ?? this.#findDegree(value);
    this.#degrees.set(value, degree);
    return degree;
  }

  #findDegree(value: Value): number {
    const definition = this.#definitions.get(value);
    if (!definition) return Number(value === this.#loop.index);
    if (["constant", "scalar", "builtin"].includes(definition.kind)) return 0;
    if (definition.kind !== "operation" || !["u32", "i32"].includes(value.type.scalar)) return Infinity;
    const [left = 0, right = 0] = definition.operands.map((operand) => this.degreeOf(operand));
    const { operation } = definition;
    if (["add", "sub", "neg", "bitcast"].includes(operation)) return Math.max(left, right);
    if (operation === "mul") return left + right;
    if (operation === "shl" && right === 0) return left;
    return ["min", "max", "and"].includes(operation) && left + right === 0 ? 0 : Infinity;
  }

  /** Gives a function that computes, ahead of the loop, what a value of finite degree will be at one index. */
  at(index: U32, rewriter: Rewriter): (value: Value) => U32 {
    const { emitter } = rewriter.k;
    const known = new Map<Value, Expr>([[this.#loop.index, index]]);
    const compute = (value: Value): Expr => {
      const definition = this.#definitions.get(value);
      if (!definition) return rewriter.expr(value);
      if (definition.kind !== "operation") return rewriter.copy(definition) as Expr;
      const operands = definition.operands.map((operand) => valueOf(operand).value);
      return new Expr(emitter, emitter.operation(definition.operation, operands, value.type.scalar));
    };
    function valueOf(value: Value): U32 {
      const found = known.get(value) ?? compute(value);
      known.set(value, found);
      return found as U32;
    }
    return valueOf;
  }
}

/** Whether an index gets from its first value to its last, by the step to its second, without wrapping. */
export function neverWraps([first, second, last]: readonly [U32, U32, U32], steps: U32): Expr<"bool"> {
  const stride = second.sub(first).bitcast("i32");
  const isShort = stride.abs().bitcast("u32").apply("mulHigh", [steps]).eq(0);
  return isShort.and(stride.lt(0).eq(last.lt(first)));
}
