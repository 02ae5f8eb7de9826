/** A bounded cache with two generations: when the young one fills, the old one goes with all that was not used since. */
export class GenerationalCache<V> {
  readonly #generationWeight: number;
  #young = new Map<string, V>();
  #old = new Map<string, V>();
  #weight = 0;

  constructor(maxWeight: number) {
    this.#generationWeight = maxWeight / 2;
  }

  /** `weight` is the entry's share of the bound. */
  get(key: string, create: () => V, weight = 1): V {
    const young = this.#young.get(key);
    if (young) return young;
    const value = this.#old.get(key) ?? create();
    if (this.#weight >= this.#generationWeight)
      [this.#old, this.#young, this.#weight] = [this.#young, new Map<string, V>(), 0];
    this.#young.set(key, value);
    this.#weight += weight;
    return value;
  }
}
