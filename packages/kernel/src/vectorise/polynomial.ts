// An integer as a polynomial in other values, modulo 2³² as the arithmetic is.

import type { Instruction, Value } from "../ir/kernel.js";
import { isInteger } from "../ir/types.js";

export interface Term {
  /** As an i32. */
  readonly coefficient: number;
  /** In the order of their ids. */
  readonly factors: readonly Value[];
}

/** No two terms have the same factors. They are in the order of their last factors, so the innermost values come last. */
export type Polynomial = readonly Term[];

/** A value with more terms, or more factors in one, stands for itself. */
const MAX_TERMS = 12;

export const factorsKey = ({ factors }: Term): string => factors.map(({ id }) => id).join("*");
const constant = (coefficient: number): Polynomial => [{ coefficient: coefficient | 0, factors: [] }];
const lastId = ({ factors }: Term): number => factors.at(-1)?.id ?? -1;

function collect(terms: readonly Term[]): Polynomial {
  const byKey = new Map<string, Term>();
  for (const term of terms) {
    const coefficient = (term.coefficient + (byKey.get(factorsKey(term))?.coefficient ?? 0)) | 0;
    byKey.set(factorsKey(term), { ...term, coefficient });
  }
  return [...byKey.values()]
    .filter(({ coefficient }) => coefficient !== 0)
    .sort((a, b) => lastId(a) - lastId(b));
}

function product(left: Polynomial, right: Polynomial): Term[] {
  return left.flatMap((a) =>
    right.map((b) => ({
      coefficient: Math.imul(a.coefficient, b.coefficient),
      factors: [...a.factors, ...b.factors].sort((x, y) => x.id - y.id),
    })),
  );
}

/** Gives a function that remembers its answers. */
export function polynomials(definitions: ReadonlyMap<Value, Instruction>): (value: Value) => Polynomial {
  const known = new Map<Value, Polynomial>();

  function termsOf(definition: Instruction | undefined, depth: number): readonly Term[] | undefined {
    if (definition?.kind === "constant") return constant(definition.value);
    if (definition?.kind !== "operation" || depth > 4 * MAX_TERMS) return undefined;
    const { operation, operands } = definition;
    const isLinear = ["add", "sub", "mul", "shl", "bitcast"].includes(operation);
    if (!isLinear || !operands.every(({ type }) => isInteger(type.scalar))) return undefined;
    const [a = [], b = []] = operands.map((operand) => of(operand, depth + 1));
    if (operation === "mul") return product(a, b);
    if (operation !== "shl") return [...a, ...(operation === "sub" ? product(b, constant(-1)) : b)];
    return b.every(({ factors }) => factors.length === 0)
      ? product(a, constant(2 ** (b[0]?.coefficient ?? 0)))
      : undefined;
  }

  function of(value: Value, depth = 0): Polynomial {
    let polynomial = known.get(value);
    if (polynomial) return polynomial;
    const terms = termsOf(definitions.get(value), depth);
    polynomial = terms && collect(terms);
    if (
      !polynomial ||
      polynomial.length > MAX_TERMS ||
      polynomial.some(({ factors }) => factors.length > MAX_TERMS)
    )
      polynomial = [{ coefficient: 1, factors: [value] }];
    known.set(value, polynomial);
    return polynomial;
  }

  return (value) => of(value);
}
