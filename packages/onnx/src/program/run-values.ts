// The values of one run of a graph, and which of them it must free.

import { pastInt32, read, upload } from "../values/transfer.js";
import { disposeValue, isSequence, withOwnHandles } from "../values/value.js";
import type { Known, TensorValue, Value } from "../values/value.js";
import { MAX_SMALL_ELEMENTS, type Analysis } from "./analysis.js";
import { lookupIn, type Context, type Lookup } from "./trace.js";

export class RunValues {
  readonly lookup: Lookup;
  readonly #context: Context;
  readonly #values: Map<string, Value>;
  readonly #owned = new Map<string, Value>();
  /** The inputs whose handles are still the program's. A subgraph's are held by the run around it. */
  #borrowed: readonly string[];

  constructor(analysis: Analysis, context: Context, inputs: readonly Value[], outer?: Lookup) {
    this.#context = context;
    this.#values = new Map(analysis.inputs.map((name, at) => [name, inputs[at] as Value]));
    this.#borrowed = outer ? [] : analysis.inputs;
    this.lookup = lookupIn(this.#values, analysis, context, outer);
  }

  /** It takes over the value. */
  set(name: string, value: Value): void {
    this.#owned.set(name, value);
    this.#values.set(name, value);
  }

  /** Before a wait, during which the program may dispose its inputs. */
  holdInputs(): void {
    for (const name of this.#borrowed) this.set(name, withOwnHandles(this.lookup(name) as Value));
    this.#borrowed = [];
  }

  isOnlyOnDevice(name: string): boolean {
    const value = this.lookup(name);
    return Boolean(value && !isSequence(value) && !value.data);
  }

  async read(name: string): Promise<void> {
    this.holdInputs();
    this.#values.set(name, await read(this.lookup(name) as TensorValue));
  }

  /** Before a loop, whose body would otherwise upload it at each turn. */
  uploadIfLarge(name: string): void {
    const value = this.lookup(name);
    if (!value || isSequence(value) || value.tensor || !value.data) return;
    if (value.data.length > MAX_SMALL_ELEMENTS && pastInt32(value.data) === undefined)
      this.set(name, { ...value, tensor: upload(this.#context.runtime, value as Known) });
  }

  /** What it gives is the caller's. */
  take(name: string): Value {
    const value = this.lookup(name) as Value;
    return this.#owned.delete(name) ? value : withOwnHandles(value);
  }

  free(names: Iterable<string> = this.#owned.keys()): void {
    for (const name of names) disposeValue(this.#owned.get(name));
  }
}
