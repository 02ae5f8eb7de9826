// All that differs between AVX2 and AVX-512.
//
// A mask has one lane for each 32-bit lane of a vector. Comparing f64 gives wide masks, with half as many.

import type { ScalarType } from "@samebit/kernel/ir";
import type { Bank, Virtual } from "../../compiler/code.js";
import type { Mnemonic } from "../assembler/index.js";
import type { Width } from "../output.js";
import type { Address } from "./address.js";
import type { Machine } from "./machine.js";

export type Comparison = "eq" | "ne" | "lt" | "le";
export type Logic = "and" | "or" | "xor";

/** The predicates of `vcmpps`. Only `ne` holds of a NaN, and none signals. */
export const FLOAT_PREDICATES: Readonly<Record<Comparison, number>> = { eq: 0, ne: 4, lt: 0x11, le: 0x12 };

/** One register's share of an access with a count. */
export interface MaskedPart {
  readonly address: Address;
  readonly count: Virtual;
  /** The lanes of the whole vector, and those of them that this part has. */
  readonly total: number;
  readonly first: number;
  readonly lanes: number;
  readonly laneBytes: 4 | 8;
}

export interface VectorSet {
  readonly bits: 256 | 512;
  readonly registers: number;
  readonly maskBank: Bank;
  readonly logic: Readonly<Record<Logic | "andNot", Mnemonic>>;
  readonly round: Readonly<Record<"f32" | "f64", Mnemonic>>;
  /** VNNI's dot product of bytes, where the set has it. */
  readonly dotBytes?: Mnemonic;
  /** The instructions that take and replace the upper half of a register of this width. */
  halves(bits: Width): { readonly extract: Mnemonic; readonly insert: Mnemonic };

  compare(m: Machine, type: ScalarType, comparison: Comparison, bits: Width, a: Virtual, b: Virtual): Virtual;
  blend(m: Machine, wide: boolean, bits: Width, mask: Virtual, ifTrue: Virtual, ifFalse: Virtual): Virtual;
  combineMasks(m: Machine, logic: Logic, bits: Width, a: Virtual, b: Virtual): Virtual;
  invertMask(m: Machine, bits: Width, mask: Virtual): Virtual;
  /** One bit for each lane, in a general register. */
  maskToWord(m: Machine, bits: Width, mask: Virtual): Virtual;
  /** Lane 0 takes bit `first`. */
  maskFromWord(m: Machine, bits: Width, word: Virtual, first: number): Virtual;
  widenMask(m: Machine, lanes: number, mask: Virtual, upper: boolean): Virtual;
  /** `upper` is absent where one wide mask has all the lanes. */
  narrowMasks(m: Machine, lanes: number, lower: Virtual, upper: Virtual | undefined): Virtual;

  /** Any choice of 32-bit words from two registers. Those of `b` are numbered after those of `a`. */
  mergeWords(
    m: Machine,
    bits: Width,
    a: Virtual,
    b: Virtual,
    words: readonly (number | undefined)[],
  ): Virtual;
  /** Packs the low bytes of the 32-bit lanes together, at the start of a register. */
  truncate(m: Machine, laneBytes: 1 | 2, bits: Width, value: Virtual): Virtual;
  loadMasked(m: Machine, part: MaskedPart): Virtual;
  storeMasked(m: Machine, part: MaskedPart, value: Virtual): void;
}
