// Finds the accesses that can share an address, and those whose address moves by a fixed stride in a loop.
//
// Indices wrap at 2³² and addresses do not. The two agree between accesses that both run, since each is in range,
// and a binding ends `MAX_DISTANCE` bytes or more short of 2³².

import { elementBytes, inputsOf, walk } from "@samebit/kernel/ir";
import type { Block, Instruction, Value } from "@samebit/kernel/ir";

export type Access = Instruction<"load" | "store" | "atomic">;

export const MAX_DISTANCE = 2 ** 16;
/** Past these, an index counts as a factor that cannot be taken apart. */
const MAX_TERMS = 48;
const MAX_FACTORS = 5;
const MAX_DEPTH = 100;

interface Term {
  readonly coefficient: number;
  /** The ids of values, in order. */
  readonly factors: readonly number[];
}

/** Modulo 2³². Terms are keyed by their factors. */
type Polynomial = ReadonlyMap<string, Term>;

function sum(terms: readonly Term[]): Polynomial {
  const collected = new Map<string, Term>();
  for (const { coefficient: added, factors } of terms) {
    const key = factors.join("*");
    const coefficient = (added + (collected.get(key)?.coefficient ?? 0)) | 0;
    if (coefficient === 0) collected.delete(key);
    else collected.set(key, { coefficient, factors });
  }
  return collected;
}

function product(left: readonly Term[], right: readonly Term[]): Term[] {
  return left.flatMap((a) =>
    right.map((b) => ({
      coefficient: Math.imul(a.coefficient, b.coefficient),
      factors: [...a.factors, ...b.factors].sort((x, y) => x - y),
    })),
  );
}

const textOf = (terms: readonly Term[]): string =>
  terms
    .map(({ coefficient, factors }) => `${factors.join("*")}:${coefficient}`)
    .sort()
    .join();

/** Accesses with one key lie the difference of their offsets apart, in elements. */
export interface Position {
  readonly key: string;
  readonly offset: number;
}

/** Accesses that run on each trip, and move by the same number of bytes. */
export interface Stream {
  readonly heads: Access[];
  /** In elements, where it is a constant. */
  readonly stride: number | undefined;
}

export const isNear = (a: Position, b: Position): boolean => Math.abs(a.offset - b.offset) < MAX_DISTANCE;

export class Addresses {
  readonly #definitions = new Map<number, Instruction>();
  readonly #polynomials = new Map<number, Polynomial>();
  readonly #positions = new Map<Access, Position>();

  constructor(body: Block) {
    walk(body, (one) => "result" in one && this.#definitions.set(one.result.id, one));
  }

  /** A masked access may touch nothing and be out of range, so it shares only with others of its count. */
  positionOf(access: Access): Position {
    let position = this.#positions.get(access);
    if (!position) {
      const index = this.#polynomial(access.index, 0);
      const varying = textOf([...index.values()].filter(({ factors }) => factors.length > 0));
      const count = access.kind === "atomic" ? undefined : access.count?.id;
      position = { key: `${access.array.id} ${count} ${varying}`, offset: index.get("")?.coefficient ?? 0 };
      this.#positions.set(access, position);
    }
    return position;
  }

  /** The index of each head is a function of the loop's index and of values from before the loop. */
  streamsOf({ body, index, step }: Instruction<"for">): Stream[] {
    // Values of the body that depend on the loop's index, and those that depend on more than it.
    const [moving, unknown] = [new Set([index.id]), new Set<number>()];
    const streams = new Map<string, Stream>();
    const seen = new Map<string, Position[]>();
    for (const instruction of body) {
      if (instruction.kind === "load" || instruction.kind === "store") {
        const { array, count } = instruction;
        const known = !unknown.has(instruction.index.id) && !moving.has(count?.id ?? -1);
        const terms = known && !unknown.has(count?.id ?? -1) && this.#movingTerms(instruction, index, moving);
        const position = this.positionOf(instruction);
        const others = seen.get(position.key) ?? [];
        if (terms && !others.some((other) => isNear(other, position))) {
          seen.set(position.key, [...others, position]);
          const stride = this.#constantStride(terms, step);
          const key = `${elementBytes[array.element]} ${textOf(terms)}`;
          // Two bytes can be over 2³¹ elements apart, so a stride's sign is unknown unless it is small.
          if (stride !== undefined || elementBytes[array.element] > 1)
            streams.set(key, { heads: [...(streams.get(key)?.heads ?? []), instruction], stride });
        }
      }
      if (!("result" in instruction)) continue;
      const inputs = inputsOf(instruction);
      const isPure = !["load", "atomic", "get"].includes(instruction.kind);
      if (!isPure || inputs.some(({ id }) => unknown.has(id))) unknown.add(instruction.result.id);
      else if (inputs.some(({ id }) => moving.has(id))) moving.add(instruction.result.id);
    }
    return [...streams.values()];
  }

  /** The terms that have the loop's index, if the access moves in step with it. */
  #movingTerms(access: Access, index: Value, moving: ReadonlySet<number>): Term[] | undefined {
    const terms = [...this.#polynomial(access.index, 0).values()].filter(({ factors }) =>
      factors.some((id) => moving.has(id)),
    );
    const isLinear = ({ factors }: Term): boolean =>
      factors.includes(index.id) && factors.filter((id) => moving.has(id)).length === 1;
    return terms.length > 0 && terms.every(isLinear) ? terms : undefined;
  }

  #constantStride([term, ...others]: readonly Term[], step: Value): number | undefined {
    const definition = this.#definitions.get(step.id);
    if (term?.factors.length !== 1 || others.length > 0 || definition?.kind !== "constant") return undefined;
    const stride = Math.imul(term.coefficient, definition.value);
    return Math.abs(stride) < MAX_DISTANCE ? stride : undefined;
  }

  #polynomial({ id }: Value, depth: number): Polynomial {
    let polynomial = this.#polynomials.get(id);
    if (!polynomial) {
      const terms = depth < MAX_DEPTH ? this.#expand(this.#definitions.get(id), depth) : undefined;
      const fits = terms && terms.length <= MAX_TERMS && terms.every((t) => t.factors.length <= MAX_FACTORS);
      this.#polynomials.set(id, (polynomial = sum(fits ? terms : [{ coefficient: 1, factors: [id] }])));
    }
    return polynomial;
  }

  #expand(definition: Instruction | undefined, depth: number): Term[] | undefined {
    const constant = (coefficient: number): Term[] => [{ coefficient, factors: [] }];
    if (definition?.kind === "constant") return constant(definition.value);
    if (definition?.kind !== "operation") return undefined;
    const { operation, operands } = definition;
    if (operation !== "add" && operation !== "sub" && operation !== "mul") return undefined;
    const [a = [], b = []] = operands.map((operand) => [...this.#polynomial(operand, depth + 1).values()]);
    if (operation === "mul") return a.length * b.length <= MAX_TERMS ? product(a, b) : undefined;
    return [...a, ...(operation === "add" ? b : product(b, constant(-1)))];
  }
}
