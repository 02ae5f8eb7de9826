// The buffers of a random module. Each starts with inputs that nothing writes; after them come slots, each
// handed to one store of one body, with room for every invocation. That is what keeps a module free of races.

import type { ArrayRef, Expr, KernelBuilder } from "@samebit/kernel/internal";
import { computeType, isNarrow, type ElementType, type Lanes } from "@samebit/kernel/ir";
import { times, type Random } from "../random.js";
import { arrayTypes, edges, ordinary, type Elements } from "../values.js";

export const INPUT_LENGTH = 256;

export class ModuleBuffer {
  readonly array: ArrayRef;
  /** The body that owns each element past the inputs. */
  readonly owners: number[] = [];
  readonly #invocations: number;

  constructor(k: KernelBuilder, type: ElementType, invocations: number) {
    this.array = k.output(type, type);
    this.#invocations = invocations;
  }

  /** Where a new slot starts. It is a multiple of any vector's lanes, and has a few elements to spare for an unaligned start. */
  reserve(body: number, lanes: Lanes): number {
    const start = INPUT_LENGTH + this.owners.length;
    this.owners.push(...times(Math.ceil((this.#invocations * lanes + 3) / 32) * 32, () => body));
    return start;
  }

  /** Any inputs, chosen by `index`. */
  loadInput(index: Expr<"u32">, lanes: Lanes, aligned: boolean, count?: Expr<"u32">): Expr {
    return this.array.load(index.and(INPUT_LENGTH / 2 - (aligned ? lanes : 1)), { lanes, aligned, count });
  }

  contents(random: Random): Elements {
    const { element } = this.array;
    const type = computeType(element);
    const draw = (): number => {
      if (isNarrow(element)) return element === "bool" ? random.below(2) : random.word();
      return random.oneIn(4) ? random.pick(edges[type]) : ordinary(type, random);
    };
    return new arrayTypes[element]([...times(INPUT_LENGTH, draw), ...this.owners.map(() => 1)]);
  }
}
