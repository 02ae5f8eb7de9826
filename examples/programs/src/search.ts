// Top-k search by cosine similarity, over a corpus that stays on the device and grows in place.

import {
  digest,
  divide,
  matmul,
  maximum,
  slice,
  sqrt,
  square,
  sum,
  topK,
  writeRows,
  zeros,
} from "@samebit/core";
import type { Runtime, Tensor } from "@samebit/core";

function unitRows(rows: Tensor<"f32">): Tensor<"f32"> {
  const lengths = sqrt(sum(square(rows), { axis: -1, keepDims: true }));
  // A row of zeros stays zeros, where 0/0 would be a NaN that ranks first.
  return divide(rows, maximum(lengths, 1e-30));
}

export class EmbeddingIndex {
  readonly #corpus: Tensor<"f32">;
  #count = 0;

  constructor(runtime: Runtime, capacity: number, width: number) {
    this.#corpus = zeros(runtime, [capacity, width]).keep();
  }

  add(embeddings: Tensor<"f32">): void {
    embeddings.runtime.scope(() => writeRows(this.#corpus, unitRows(embeddings), { start: this.#count }));
    this.#count += embeddings.shape[0] ?? 0;
  }

  /** For each query, the `k` best similarities and their rows. */
  search(queries: Tensor<"f32">, k: number): { values: Tensor<"f32">; indices: Tensor<"i32"> } {
    return queries.runtime.scope(() => {
      const filled = slice(this.#corpus, { end: this.#count });
      return topK(matmul(unitRows(queries), filled, { transposeB: true }), k);
    });
  }

  digest(): Promise<string> {
    return digest(this.#corpus);
  }

  [Symbol.dispose](): void {
    this.#corpus.dispose();
  }
}
