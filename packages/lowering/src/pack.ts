// Keeps narrow elements in u32 words, on a device whose arrays cannot hold them. The bytes in memory are the same.

import { Expr, rewrite, type KernelBuilder } from "@samebit/kernel/internal";
import { elementBytes, isNarrow, walk } from "@samebit/kernel/ir";
import type { Instruction, Kernel, KernelArray, Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { Word } from "./math/wide.js";

class PackedArray {
  readonly #k: KernelBuilder;
  readonly #words: KernelArray;
  readonly #bits: number;
  readonly #perWord: number;
  readonly #mask: number;

  constructor(k: KernelBuilder, words: KernelArray, bytesEach: number) {
    this.#k = k;
    this.#words = words;
    this.#bits = 8 * bytesEach;
    this.#perWord = 4 / bytesEach;
    this.#mask = 2 ** this.#bits - 1;
  }

  load(index: Word, lanes: Lanes, aligned: boolean): Word {
    const each = (make: (lane: number) => Word): Word =>
      this.#k.vector(Array.from({ length: lanes }, (_, lane) => make(lane))).and(this.#mask);
    if (!aligned || lanes < this.#perWord) {
      return each((lane) => this.#loadWords(index.add(lane), 1).shr(this.#place(index.add(lane))));
    }
    const words = this.#loadWords(index, (lanes / this.#perWord) as Lanes);
    return each((lane) => words.lane(Math.floor(lane / this.#perWord)).shr((lane * this.#bits) % 32));
  }

  store(index: Word, value: Word, aligned: boolean): void {
    const elements = value.and(this.#mask);
    if (value.lanes < this.#perWord) this.#storeEach(index, elements);
    else if (aligned) this.#storeWords(index, elements, true);
    else {
      this.#k.if(
        this.#place(index).eq(0),
        () => this.#storeWords(index, elements, false),
        () => this.#storeEach(index, elements),
      );
    }
  }

  #wordIndex(index: Word): Word {
    return index.shr(Math.log2(this.#perWord));
  }

  #place(index: Word): Word {
    return index.and(this.#perWord - 1).mul(this.#bits);
  }

  #loadWords(index: Word, count: Lanes): Word {
    const { emitter } = this.#k;
    return new Expr(emitter, emitter.load(this.#words, this.#wordIndex(index).value, count, true));
  }

  #storeWords(index: Word, elements: Word, aligned: boolean): void {
    const words = Array.from({ length: elements.lanes / this.#perWord }, (_, word) =>
      Array.from({ length: this.#perWord }, (_, at) =>
        elements.lane(word * this.#perWord + at).shl(at * this.#bits),
      ).reduce((all, element) => all.or(element)),
    );
    this.#k.emitter.store(this.#words, this.#wordIndex(index).value, this.#k.vector(words).value, aligned);
  }

  /** The rest of a word may be another invocation's, so only atomics can change a part of it. */
  #storeEach(index: Word, elements: Word): void {
    const { emitter } = this.#k;
    for (let lane = 0; lane < elements.lanes; lane++) {
      const [word, place] = [this.#wordIndex(index.add(lane)), this.#place(index.add(lane))];
      emitter.atomic("and", this.#words, word.value, place.like(this.#mask).shl(place).not().value);
      emitter.atomic("or", this.#words, word.value, elements.lane(lane).shl(place).value);
    }
  }
}

export function packNarrowArrays(kernel: Kernel, { narrowStorage }: Capabilities): Kernel {
  const lacking = ({ element }: KernelArray): boolean =>
    isNarrow(element) && !narrowStorage.includes(element);
  const packed = new Set([...kernel.buffers, ...kernel.workgroupArrays].filter(lacking).map(({ id }) => id));
  if (packed.size > 0) {
    walk(kernel.body, (instruction) => {
      if ("fragment" in instruction && "array" in instruction) packed.delete(instruction.array.id);
    });
  }
  if (packed.size === 0) return kernel;

  const isPackedAccess = (instruction: Instruction): instruction is Instruction<"load" | "store"> =>
    (instruction.kind === "load" || instruction.kind === "store") && packed.has(instruction.array.id);

  function redeclare<A extends KernelArray>(array: A): A {
    if (!packed.has(array.id)) return array;
    const size = "length" in array && { length: Math.ceil((array.length * elementBytes[array.element]) / 4) };
    return { ...array, ...size, element: "u32" };
  }

  return rewrite(
    kernel,
    (k) => (access, rewriter) => {
      if (!isPackedAccess(access)) return undefined;
      const array = new PackedArray(k, rewriter.array(access.array), elementBytes[access.array.element]);
      const index = rewriter.expr<"u32">(access.index);
      if (access.kind === "load") return array.load(index, access.result.type.lanes, access.aligned);
      array.store(index, rewriter.expr(access.value), access.aligned);
      return true;
    },
    { redeclare },
  );
}
