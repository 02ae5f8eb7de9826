// Programs whose results depend on where an element lies.

import type { Expr } from "@samebit/kernel/internal";
import { computeType, type ElementType } from "@samebit/kernel/ir";
import type { ElementProgram, ElementValues } from "../elementwise/program.js";
import { argumentAt, argumentType, inputAt, programOf } from "./define.js";

/** Its arguments are the start and the step. */
export function arangeProgram(type: ElementType): ElementProgram {
  return programOf(`arange ${type}`, () => ({
    inputs: [],
    arguments: [argumentType(type), argumentType(type)],
    output: type,
    usesIndex: true,
    emit: (values) =>
      values.index
        .bitcast("i32")
        .cast(computeType(type))
        .mul(argumentAt(values, 1))
        .add(argumentAt(values, 0)),
  }));
}

const DIAGONAL_ARGUMENTS = ["u32", "u32", "u32", "u32", "i32"] as const;

/** The arguments of a program over one diagonal of the last two axes, or over those to one side of it. */
export function diagonalArguments(rows: number, columns: number, diagonal: number): number[] {
  // All diagonals outside the matrix are alike, and the nearest fit an i32.
  const near = Math.min(Math.max(diagonal, -rows), columns);
  return [...divisorArguments(rows), ...divisorArguments(columns), near];
}

/** A length and its reciprocal, for `dividePosition`. */
export function divisorArguments(length: number): number[] {
  return [length, Math.floor((2 ** 32 - 1) / Math.max(length, 1))];
}

/** Processors divide vectors lane by lane. Below 2^31, the estimate from the reciprocal is at most 1 short. */
export function dividePosition(
  position: Expr,
  length: Expr,
  reciprocal: Expr,
): { quotient: Expr; remainder: Expr } {
  const estimate = position.apply("mulHigh", [reciprocal]);
  const rest = position.sub(estimate.mul(length));
  const remainder = rest.min(rest.sub(length));
  return { quotient: estimate.add(remainder.ne(rest).cast("u32")), remainder };
}

/** Compares the diagonal that each element lies on with the chosen one. */
function onDiagonal(values: ElementValues, relation: "eq" | "le" | "ge"): Expr<"bool"> {
  const column = dividePosition(values.index, argumentAt(values, 2), argumentAt(values, 3));
  const row = dividePosition(column.quotient, argumentAt(values, 0), argumentAt(values, 1));
  const diagonal: Expr = column.remainder.sub(row.remainder).bitcast("i32");
  return diagonal[relation](argumentAt(values, 4));
}

export function eyeProgram(type: ElementType): ElementProgram {
  return programOf(`eye ${type}`, () => ({
    inputs: [],
    arguments: DIAGONAL_ARGUMENTS,
    output: type,
    usesIndex: true,
    emit: (values) => onDiagonal(values, "eq").cast(computeType(type)),
  }));
}

export function triangleProgram(half: "tril" | "triu", type: ElementType): ElementProgram {
  return programOf(`${half} ${type}`, () => ({
    inputs: [type],
    arguments: DIAGONAL_ARGUMENTS,
    output: type,
    usesIndex: true,
    emit(values) {
      const kept = onDiagonal(values, half === "tril" ? "le" : "ge");
      return kept.select(inputAt(values, 0), type === "bool" ? false : 0);
    },
  }));
}
