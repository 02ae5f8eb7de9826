// Gives each value a name that no other in the model has, so that inlining cannot confuse two of them.

import { damaged, quoted } from "../errors.js";
import type { Budget } from "./limits.js";

export class UniqueNames {
  readonly #budget: Budget;
  readonly #taken = new Set<string>();

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  /** The first to ask for a name keeps it. */
  take(wanted: string): string {
    let name = wanted;
    for (let suffix = this.#taken.size; this.#taken.has(name); suffix++) {
      this.#budget.spend("items");
      name = `${wanted}#${suffix}`;
    }
    this.#budget.spend("textBytes", name.length);
    this.#taken.add(name);
    return name;
  }
}

/** The names of one graph or one call of a function. */
export class Scope {
  readonly #outer: Scope | undefined;
  readonly #names = new Map<string, string>();
  /** Outputs of nodes that come later in the file. A subgraph may have values of its own by these names. */
  readonly #later = new Set<string>();

  constructor(outer?: Scope) {
    this.#outer = outer;
  }

  /** An input or an initializer, which may hide a value outside. */
  define(name: string, unique: string): string {
    if (name === "") throw damaged("an input or an initializer has no name");
    if (this.#names.has(name)) throw damaged(`the value ${quoted(name)} is defined twice`);
    this.#names.set(name, unique);
    return unique;
  }

  /** A node's output. It can be used from now on, since nodes may be out of order. */
  declare(name: string, unique: string): void {
    for (let outer = this.#outer; outer; outer = outer.#outer)
      if (outer.#names.has(name) && !outer.#later.has(name))
        throw damaged(`the value ${quoted(name)} is defined twice: in a subgraph, and outside it`);
    this.define(name, unique);
    this.#later.add(name);
  }

  /** Its node has been read. */
  reach(name: string): void {
    this.#later.delete(name);
  }

  /** An empty name, for a value that is left out, stays empty. */
  resolve(name: string): string {
    const unique = name && (this.#names.get(name) ?? this.#outer?.resolve(name));
    if (unique === undefined) throw damaged(`the value ${quoted(name)} is used, and never defined`);
    return unique;
  }
}
