// Indices as polynomials modulo 2³², for a compiler that makes its own addresses. Two indices whose terms differ
// only in the constant lie a fixed distance apart, and one that is linear in a loop's index moves by a fixed stride.

import type { Instruction, Value } from "./kernel.js";
import { isInteger } from "./types.js";

export interface Term {
  /** An i32 that is not zero. */
  readonly coefficient: number;
  /** In the order of their ids. */
  readonly factors: readonly Value[];
}

export interface Polynomial {
  /** An i32. */
  readonly constant: number;
  /** Each has at least one factor, and no two have the same. */
  readonly terms: readonly Term[];
}

/** Past these, a value counts as a factor that cannot be taken apart. */
const MAX_TERMS = 48;
const MAX_FACTORS = 5;
const MAX_DEPTH = 100;

const factorsKey = ({ factors }: Term): string => factors.map(({ id }) => id).join("*");

/** Equal for equal terms, in any order. */
export function termsKey(terms: readonly Term[]): string {
  const keys = terms.map((term) => `${factorsKey(term)}:${term.coefficient}`);
  return keys.sort().join();
}

function product(left: readonly Term[], right: readonly Term[]): Term[] {
  return left.flatMap((a) =>
    right.map((b) => ({
      coefficient: Math.imul(a.coefficient, b.coefficient),
      factors: [...a.factors, ...b.factors].sort((x, y) => x.id - y.id),
    })),
  );
}

function collect(terms: readonly Term[]): Term[] {
  const byFactors = new Map<string, Term>();
  for (const term of terms) {
    const key = factorsKey(term);
    byFactors.set(key, {
      ...term,
      coefficient: (term.coefficient + (byFactors.get(key)?.coefficient ?? 0)) | 0,
    });
  }
  return [...byFactors.values()].filter(({ coefficient }) => coefficient !== 0);
}

/**
 * Gives a function from a u32 scalar to its polynomial. `define` gives a value's number where it is a constant,
 * and its instruction where it should be taken apart. Any other value is a factor.
 */
export function polynomials(
  define: (value: Value) => number | Instruction | undefined,
): (value: Value) => Polynomial {
  const known = new Map<number, readonly Term[]>();

  function expand(definition: ReturnType<typeof define>, depth: number): Term[] | undefined {
    if (typeof definition === "number") return [{ coefficient: definition, factors: [] }];
    if (definition?.kind === "constant") return expand(definition.value, depth);
    if (definition?.kind !== "operation" || depth === MAX_DEPTH) return undefined;
    const { operation, operands } = definition;
    if (!["add", "sub", "mul", "shl", "bitcast"].includes(operation)) return undefined;
    if (!operands.every(({ type }) => isInteger(type.scalar))) return undefined;
    const [a = [], b = []] = operands.map((operand) => termsOf(operand, depth + 1));
    if (operation === "shl") {
      const factor = { coefficient: 1 << (b[0]?.coefficient ?? 0), factors: [] };
      return b.every(({ factors }) => factors.length === 0) ? product(a, [factor]) : undefined;
    }
    if (operation === "mul") return a.length * b.length <= MAX_TERMS ? product(a, b) : undefined;
    return [...a, ...(operation === "add" ? b : product(b, [{ coefficient: -1, factors: [] }]))];
  }

  function termsOf(value: Value, depth: number): readonly Term[] {
    let terms = known.get(value.id);
    if (!terms) {
      const all = expand(define(value), depth);
      const fits =
        all && all.length <= MAX_TERMS && all.every(({ factors }) => factors.length <= MAX_FACTORS);
      known.set(value.id, (terms = fits ? collect(all) : [{ coefficient: 1, factors: [value] }]));
    }
    return terms;
  }

  return (value) => {
    const terms = termsOf(value, 0);
    return {
      constant: terms.find(({ factors }) => factors.length === 0)?.coefficient ?? 0,
      terms: terms.filter(({ factors }) => factors.length > 0),
    };
  };
}
