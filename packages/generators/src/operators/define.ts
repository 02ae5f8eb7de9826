// What the library's element programs share: they keep subnormals, and each is made once.

import type { Expr } from "@samebit/kernel/internal";
import { computeType, type ElementType } from "@samebit/kernel/ir";
import { markSubnormals } from "@samebit/lowering";
import type { ArgumentType, ElementProgram, ElementValues } from "../elementwise/program.js";

export interface Definition extends Pick<ElementProgram, "inputs" | "arguments" | "usesIndex"> {
  readonly output: ElementType;
  readonly emit: (values: ElementValues) => Expr;
}

/** No key holds a size or a value, so this stays small. */
const programs = new Map<string, ElementProgram>();

export function programOf(key: string, define: () => Definition): ElementProgram {
  const known = programs.get(key);
  if (known) return known;
  const { output, emit, ...signature } = define();
  const program: ElementProgram = {
    ...signature,
    key,
    outputs: [output],
    emit: (k, values) => [markSubnormals(k, true, () => emit(values))],
  };
  programs.set(key, program);
  return program;
}

/** The type that carries a number of an element type to a program. */
export function argumentType(type: ElementType): ArgumentType {
  const computed = computeType(type);
  return computed === "bool" ? "u32" : computed;
}

export function inputAt({ inputs, index }: ElementValues, at: number): Expr {
  return inputs[at] ?? index.emitter.fail(`the program has no input ${at}`);
}

/** It has one lane. */
export function argumentAt(values: ElementValues, at: number): Expr {
  return values.arguments[at] ?? values.index.emitter.fail(`the program has no argument ${at}`);
}
