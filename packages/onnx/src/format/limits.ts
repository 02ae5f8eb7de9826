// What a file may ask for. These bound the time and memory that reading takes, apart from the weights that it holds.

import { OnnxError } from "../errors.js";

const MIB = 1 << 20;

/** Protobuf's own limit. A larger model keeps its weights in external data. */
export const MAX_FILE_BYTES = 2048 * MIB;
/** V8 hashes a longer string by its length alone, which would make a map of such names quadratic. */
export const MAX_NAME_BYTES = 16_000;
/** Of subgraphs and function calls together. */
export const MAX_NESTING = 32;
/** A subgraph is three messages deep. */
export const MAX_MESSAGE_DEPTH = 4 * MAX_NESTING;

const TOTALS = {
  nodes: [100_000, "nodes, with its functions inlined"],
  messages: [400_000, "nodes, attributes, tensors and types together"],
  items: [2_000_000, "names and numbers outside its tensors"],
  textBytes: [64 * MIB, "bytes of names and attributes"],
  expandedBytes: [256 * MIB, "bytes in tensors that are sparse, overlap, or are attributes"],
} as const;

export const tooLarge = (problem: string): OnnxError => new OnnxError("too-large", problem);

export const tooDeep = (): OnnxError =>
  tooLarge(`the model's graphs, functions or types are nested more than ${MAX_NESTING} deep`);

/** Counts what one pass over a model meets, before memory is taken for it. */
export class Budget {
  readonly #spent = { nodes: 0, messages: 0, items: 0, textBytes: 0, expandedBytes: 0 };

  spend(kind: keyof typeof TOTALS, amount = 1): void {
    const [limit, what] = TOTALS[kind];
    if ((this.#spent[kind] += amount) > limit)
      throw tooLarge(`the model is past the limit of ${limit.toLocaleString("en")} ${what}`);
  }
}
