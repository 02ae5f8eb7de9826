// What an operation sees when it is encoded, once its registers are known.
//
// rbp points at the thread's scratch memory, and rax is free within any one operation. A 32-bit value in a
// general register always has its upper half zero. A vector's lanes past its type's are undefined.

import { Assembler, gpr, Label, mask, memory, RBP, vector } from "./assembler/index.js";
import type { Gpr, Mask, Memory, Vector } from "./assembler/index.js";

export type Width = Vector["bits"];
/** A register's number in its bank, or a memory operand. */
export type Place = number | Memory;

export type Encode = (out: Output, result: number, a: Place, b: Place, c: Place, d: Place) => void;

export const r32 = (place: Place): Gpr | Memory =>
  typeof place === "number" ? gpr(place, 32) : { ...place, bits: 32 };
export const r64 = (place: Place): Gpr | Memory => (typeof place === "number" ? gpr(place, 64) : place);
export const vec = (place: Place, bits: Width): Vector | Memory =>
  typeof place === "number" ? vector(place, bits) : place;
export const kreg = (place: Place): Mask | Memory => (typeof place === "number" ? mask(place) : place);

/** The scratch memory starts with the caller's stop word, and room to set one vector aside. */
export const STOP_WORD = memory(RBP, 0, { bits: 32 });
export const ASIDE = memory(RBP, 64);
export const RESERVED_BYTES = 128;
export const LINE_BYTES = 64;

export class Output extends Assembler {
  /** Returns from the kernel. */
  readonly exit = new Label();
  /** Where the branch that is being encoded goes. */
  target = this.exit;
  readonly #rare: (() => void)[] = [];
  readonly #constants = new Map<Uint8Array, Label>();

  /** The width of the vector registers. */
  readonly widest: Width;

  constructor(widest: Width) {
    super({ evex: widest === 512 });
    this.widest = widest;
  }

  constant(bytes: Uint8Array): Memory {
    const label = this.#constants.get(bytes) ?? new Label();
    this.#constants.set(bytes, label);
    return memory(label);
  }

  /** Code that seldom runs goes after the kernel's end, and must end with a jump. */
  rarely(emit: () => void): Label {
    const label = new Label();
    this.#rare.push(() => {
      this.bind(label);
      emit();
    });
    return label;
  }

  override finish(): Uint8Array {
    this.bind(this.exit);
    this.emit("ret");
    for (const emit of this.#rare) emit();
    this.align(LINE_BYTES);
    // Sizes are powers of two, so the largest first keeps each aligned.
    for (const [bytes, label] of [...this.#constants].sort(([a], [b]) => b.length - a.length)) {
      this.bind(label);
      this.data(bytes);
    }
    // An operand may be read at a greater width than its constant has.
    this.data(new Uint8Array(LINE_BYTES));
    return super.finish();
  }
}
