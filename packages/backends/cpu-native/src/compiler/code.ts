// Machine code over any number of virtual registers, each assigned once. It is a straight list: branches carry
// values to joins, whose phis receive them. `E` is whatever an instruction set needs to encode an operation.

export const GENERAL = 0;
export const VECTOR = 1;
export const MASK = 2;
export type Bank = typeof GENERAL | typeof VECTOR | typeof MASK;

export interface Virtual {
  readonly id: number;
  readonly bank: Bank;
  readonly bits: number;
  /** It is visible until this closes. */
  readonly scope: Scope;
  /** A constant has no definition: it lives in memory beside the code. */
  readonly constant: Uint8Array | undefined;
  /** What it is computed from. */
  readonly sources: Virtual[];
}

export interface Operation<E> {
  readonly inputs: readonly Virtual[];
  /** One bit for each input that may be a memory operand. At most one will be. */
  readonly inMemory: number;
  /** The result is written before the last input is read, so it shares a register with none. */
  readonly early?: boolean | undefined;
  readonly encode: E;
}

export interface Join {
  readonly kind: "join";
  readonly phis: readonly Virtual[];
  /** The branch whose registers it keeps, so that the branch needs no moves. A loop's header has its own plan. */
  readonly follows: "first" | "last" | "loop";
}

/** `weight` is a guess at how often it runs. */
export type Item<E> =
  | Join
  | {
      readonly kind: "operation";
      readonly operation: Operation<E>;
      readonly result: Virtual | undefined;
      readonly hasEffect: boolean;
      readonly weight: number;
    }
  | {
      readonly kind: "branch";
      /** The test. Without one, it is always taken. */
      readonly operation: Operation<E> | undefined;
      readonly to: Join;
      readonly values: readonly (Virtual | undefined)[];
      readonly weight: number;
    };

export interface Scope {
  /** An `entry` runs once before its loop, unless the loop makes no trips. */
  readonly kind: "root" | "arm" | "entry" | "loop";
  readonly parent: Scope | undefined;
  readonly depth: number;
  readonly weight: number;
  open: boolean;
}

const WEIGHTS = { root: 1, arm: 0.5, entry: 1, loop: 8 } as const;

export class Code<E> {
  readonly #root: Scope = { kind: "root", parent: undefined, depth: 0, weight: 1, open: true };
  #scope = this.#root;
  /** The items of each open scope, by depth. A scope's items join its parent's when it closes. */
  readonly #lists: Item<E>[][] = [[]];
  readonly #known = new Map<string, Virtual>();
  #count = 0;

  get scope(): Scope {
    return this.#scope;
  }

  get items(): readonly Item<E>[] {
    return this.#lists[0] ?? [];
  }

  /** A phi, or a value that is in a register when the code is entered. */
  virtual(bank: Bank, bits: number, scope = this.#scope, constant?: Uint8Array): Virtual {
    return { id: this.#count++, bank, bits, scope, constant, sources: [] };
  }

  constant(name: string, bank: Bank, contents: () => ArrayBufferView): Virtual {
    let known = this.#known.get(name);
    if (!known) {
      const bytes = new Uint8Array(contents().buffer);
      this.#known.set(name, (known = this.virtual(bank, bytes.length * 8, this.#root, bytes)));
    }
    return known;
  }

  /**
   * An operation whose result depends on `name` and its inputs alone, and which cannot trap. It is computed once,
   * outside each loop that leaves its inputs unchanged. Only a `speculative` one is also taken out of a branch.
   */
  pure(name: string, bank: Bank, bits: number, operation: Operation<E>, speculative = false): Virtual {
    // A name may end with numbers, which must not pass for ids.
    let key = `${name} ${bits}:`;
    let floor = 0;
    for (const { id, scope } of operation.inputs) {
      key += ` ${id}`;
      floor = Math.max(floor, scope.depth);
    }
    const known = this.#known.get(key);
    if (known?.scope.open) return known;
    let home = this.#scope;
    for (let scope = home; scope.parent && scope.depth > floor; scope = scope.parent) {
      if (scope.kind === "arm" && !speculative) break;
      if (scope.kind === "loop") home = scope.parent;
    }
    const result = this.virtual(bank, bits, home);
    this.#known.set(key, result);
    this.#append(home, operation, result, false);
    return result;
  }

  /** An operation that stays where it is. Unless it `hasEffect`, it is dropped if nothing needs its result. */
  ordered(bank: Bank, bits: number, operation: Operation<E>, hasEffect = false): Virtual {
    const result = this.virtual(bank, bits);
    this.#append(this.#scope, operation, result, hasEffect);
    return result;
  }

  effect(operation: Operation<E>): void {
    this.#append(this.#scope, operation, undefined, true);
  }

  /** A value is `undefined` where its phi will not be read. */
  branch(to: Join, values: readonly (Virtual | undefined)[], test?: Operation<E>): void {
    for (const [at, phi] of to.phis.entries()) {
      const value = values[at];
      if (value) phi.sources.push(value);
    }
    this.#lists.at(-1)?.push({ kind: "branch", operation: test, to, values, weight: this.#scope.weight });
  }

  /** Nothing falls into a join: it is reached by branches alone. */
  join(join: Join): void {
    this.#lists.at(-1)?.push(join);
  }

  within(kind: Scope["kind"], emit: () => void): void {
    const parent = this.#scope;
    const scope = {
      kind,
      parent,
      depth: parent.depth + 1,
      weight: parent.weight * WEIGHTS[kind],
      open: true,
    };
    const items: Item<E>[] = [];
    this.#scope = scope;
    this.#lists.push(items);
    emit();
    this.#lists.pop();
    this.#scope = parent;
    scope.open = false;
    const outer = this.#lists.at(-1);
    for (const item of items) outer?.push(item);
  }

  #append(scope: Scope, operation: Operation<E>, result: Virtual | undefined, hasEffect: boolean): void {
    result?.sources.push(...operation.inputs);
    this.#lists[scope.depth]?.push({ kind: "operation", operation, result, hasEffect, weight: scope.weight });
  }
}
