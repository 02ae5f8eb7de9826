// The arrays that a product's operands come from.

import type { ElementType } from "@samebit/kernel/ir";
import type { ElementProgram } from "../elementwise/program.js";
import type { Patches } from "./patches.js";

export type ByteType = "u8" | "i8";

/** All that a kernel knows of the weights, besides their arrays' types. */
export interface QuantisedFormat {
  readonly bits: number;
  readonly isSigned: boolean;
  /** `undefined` where a row is one block. */
  readonly blockSize: number | undefined;
  /** A number, or else how the third array holds them. */
  readonly zeroPoints: number | "packed" | "float";
}

/** A row of a quantised operand's array. A cut along K moves `first` and not the offset, since a block may straddle the cut. */
export interface Run {
  /** The elements of the whole row. */
  readonly stored: number;
  /** The step of the whole product at which the box starts. It is a multiple of the chunk's length. */
  readonly first: number;
}

/** An array over a box. Its stride is 0 along the axes that it does not depend on. */
export interface Strided {
  readonly slot: number;
  readonly type: ElementType;
  readonly offset: number;
  readonly strides: readonly number[];
  /** Set for a workspace, which is always bound whole. */
  readonly sizeBytes?: number | undefined;
  /** Set where it is packed in panels this wide, which start at multiples of that along its outer axis. */
  readonly panel?: number | undefined;
  /** Set where these find its elements along its outer axis and K. Its strides there are then only a guide for cuts. */
  readonly patches?: Patches | undefined;
  /** Set for an array of a quantised operand, whose elements each serve many steps along K. */
  readonly run?: Run | undefined;
}

/** A or B, as the arrays that its elements come from. */
export interface Operand {
  readonly type: ElementType;
  /** The operand itself, or its prologue's inputs. */
  readonly arrays: readonly Strided[];
  /** Set where each element is a word of four such bytes. */
  readonly bytes?: ByteType | undefined;
  /** Set where it is decoded from its arrays. */
  readonly quantised?: QuantisedFormat | undefined;
  /** `words` are the places of its arguments among the call's words. */
  readonly prologue?: { readonly program: ElementProgram; readonly words: readonly number[] } | undefined;
}
