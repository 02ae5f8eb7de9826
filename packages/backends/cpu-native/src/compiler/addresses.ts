// Finds the accesses that can share an address, and those whose address moves by a fixed stride in a loop.
//
// Indices wrap at 2³² and addresses do not. The two agree between accesses that both run, since each is in range,
// and a binding ends `MAX_DISTANCE` bytes or more short of 2³².

import { elementBytes, inputsOf, polynomials, termsKey, walk } from "@samebit/kernel/ir";
import type { Block, Instruction, Term, Value } from "@samebit/kernel/ir";

export type Access = Instruction<"load" | "store" | "atomic" | "prefetch">;

const MAX_DISTANCE = 2 ** 16;

/** Accesses with one key lie the difference of their offsets apart, in elements. That is under `MAX_DISTANCE`. */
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

const countOf = (access: Access): Value | undefined => ("count" in access ? access.count : undefined);

export class Addresses {
  readonly #definitions = new Map<number, Instruction>();
  readonly #polynomialOf = polynomials(({ id }) => this.#definitions.get(id));
  readonly #positions = new Map<Access, Position>();

  constructor(body: Block) {
    walk(body, (one) => "result" in one && this.#definitions.set(one.result.id, one));
  }

  /** A masked access may touch nothing and be out of range, so it shares only with others of its count. A prefetch is alike. */
  positionOf(access: Access): Position {
    let position = this.#positions.get(access);
    if (!position) {
      const { constant, terms } = this.#polynomialOf(access.index);
      const count = access.kind === "prefetch" ? "hint" : countOf(access)?.id;
      const block = Math.round(constant / MAX_DISTANCE);
      position = { key: `${access.array.id} ${count} ${block} ${termsKey(terms)}`, offset: constant };
      this.#positions.set(access, position);
    }
    return position;
  }

  /** The index of each head is a function of the loop's index and of values from before the loop. */
  streamsOf({ body, index, step }: Instruction<"for">): Stream[] {
    // Values of the body that depend on the loop's index, and those that depend on more than it.
    const [moving, unknown] = [new Set([index.id]), new Set<number>()];
    const streams = new Map<string, Stream>();
    const seen = new Set<string>();
    for (const instruction of body) {
      if (instruction.kind === "load" || instruction.kind === "store" || instruction.kind === "prefetch") {
        const [{ array }, count] = [instruction, countOf(instruction)];
        const known = !unknown.has(instruction.index.id) && !moving.has(count?.id ?? -1);
        const terms = known && !unknown.has(count?.id ?? -1) && this.#movingTerms(instruction, index, moving);
        const { key } = this.positionOf(instruction);
        if (terms && !seen.has(key)) {
          seen.add(key);
          const stride = this.#constantStride(terms, step);
          const movement = `${elementBytes[array.element]} ${termsKey(terms)}`;
          const stream = streams.get(movement) ?? { heads: [], stride };
          stream.heads.push(instruction);
          // Two bytes can be over 2³¹ elements apart, so a stride's sign is unknown unless it is small.
          if (stride !== undefined || elementBytes[array.element] > 1) streams.set(movement, stream);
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
    const movers = ({ factors }: Term): Value[] => factors.filter(({ id }) => moving.has(id));
    const terms = this.#polynomialOf(access.index).terms.filter((term) => movers(term).length > 0);
    const isLinear = (term: Term): boolean => movers(term).length === 1 && movers(term)[0]?.id === index.id;
    return terms.length > 0 && terms.every(isLinear) ? terms : undefined;
  }

  #constantStride([term, ...others]: readonly Term[], step: Value): number | undefined {
    const definition = this.#definitions.get(step.id);
    if (term?.factors.length !== 1 || others.length > 0 || definition?.kind !== "constant") return undefined;
    const stride = Math.imul(term.coefficient, definition.value);
    return Math.abs(stride) < MAX_DISTANCE ? stride : undefined;
  }
}
