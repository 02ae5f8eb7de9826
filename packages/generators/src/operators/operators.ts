// Element programs from an expression over operands of one type, each of which is a tensor or a number.

import type { Expr } from "@samebit/kernel/internal";
import type { ElementType } from "@samebit/kernel/ir";
import type { ElementProgram } from "../elementwise/program.js";
import { argumentAt, argumentType, inputAt, programOf } from "./define.js";

export interface Operator {
  /** Equal names mean equal operators. */
  readonly name: string;
  /** The operands' type when left out. */
  readonly result?: "bool" | undefined;
  /** Its first operand is a bool tensor. */
  readonly isConditional?: true;
  readonly emit: (...operands: Expr[]) => Expr;
}

/** `sources` says of each operand whether it is the program's next input or its next argument. */
export function operatorProgram(
  { name, result, isConditional, emit }: Operator,
  type: ElementType,
  sources: readonly ("input" | "argument")[],
): ElementProgram {
  return programOf(`${name} ${type} ${sources.join()}`, () => {
    const inputs = sources.filter((source) => source === "input");
    return {
      inputs: inputs.map((_, at) => (isConditional && at === 0 ? "bool" : type)),
      arguments: sources.slice(inputs.length).map(() => argumentType(type)),
      output: result ?? type,
      emit(values) {
        const taken = { input: 0, argument: 0 };
        const operands = sources.map((source) => {
          if (source === "input") return inputAt(values, taken.input++);
          const spread = argumentAt(values, taken.argument++).splat(values.index.lanes);
          return type === "bool" ? spread.ne(0) : spread;
        });
        return emit(...operands);
      },
    };
  });
}

/** Its one argument is the value. */
export function fillProgram(type: ElementType): ElementProgram {
  return operatorProgram({ name: "fill", emit: (value) => value }, type, ["argument"]);
}
