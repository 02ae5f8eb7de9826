import { damaged, quoted } from "../errors.js";
import type { Known } from "../values/value.js";

interface Kinds<G> {
  int: number;
  float: number;
  text: string;
  ints: readonly number[];
  floats: readonly number[];
  texts: readonly string[];
  tensor: Known;
  graph: G;
  /** One that no operator reads. */
  other: undefined;
}

export type Attribute<G> = {
  [K in keyof Kinds<G>]: { readonly kind: K; readonly value: Kinds<G>[K] };
}[keyof Kinds<G>];

/** A node's attributes. One that is read with no default must be there. */
export class Attributes<G> {
  readonly entries: ReadonlyMap<string, Attribute<G>>;

  constructor(entries: Iterable<readonly [string, Attribute<G>]> = []) {
    this.entries = new Map(entries);
  }

  has(name: string): boolean {
    return this.entries.has(name);
  }

  int(name: string, otherwise?: number): number {
    return this.#get("int", name, otherwise);
  }

  flag(name: string, otherwise = false): boolean {
    return this.int(name, Number(otherwise)) !== 0;
  }

  /** A default is rounded to f32, as the file would have held it. */
  float(name: string, otherwise?: number): number {
    return Math.fround(this.#get("float", name, otherwise));
  }

  text(name: string, otherwise?: string): string {
    return this.#get("text", name, otherwise);
  }

  ints(name: string, otherwise?: readonly number[]): readonly number[] {
    return this.#get("ints", name, otherwise);
  }

  floats(name: string, otherwise?: readonly number[]): readonly number[] {
    return this.#get("floats", name, otherwise);
  }

  texts(name: string, otherwise?: readonly string[]): readonly string[] {
    return this.#get("texts", name, otherwise);
  }

  tensor(name: string, otherwise?: Known): Known {
    return this.#get("tensor", name, otherwise);
  }

  graph(name: string): G {
    return this.#get("graph", name, undefined);
  }

  graphs(): [string, G][] {
    return [...this.entries].flatMap(([name, { kind, value }]) =>
      kind === "graph" ? [[name, value] as [string, G]] : [],
    );
  }

  #get<K extends keyof Kinds<G>>(kind: K, name: string, otherwise: Kinds<G>[K] | undefined): Kinds<G>[K] {
    const found = this.entries.get(name);
    if (found?.kind === kind) return found.value as Kinds<G>[K];
    if (found) throw damaged(`the attribute ${quoted(name)} must be of the kind ${kind}, not ${found.kind}`);
    if (otherwise === undefined) throw damaged(`the attribute ${quoted(name)} is missing`);
    return otherwise;
  }
}
