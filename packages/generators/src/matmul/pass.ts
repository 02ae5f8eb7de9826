// The parts of a product that become launches.

import type { ElementProgram } from "../elementwise/program.js";
import type { Box, Operand, Strided } from "./problem.js";
import type { SubnormalHandling } from "./subnormals.js";

/** One pass along K over a piece of the product. */
export interface Pass {
  readonly box: Box;
  readonly sums: Strided;
  /** Earlier passes have left totals in `sums`. */
  readonly carries: boolean;
  /** Set on the last pass. */
  readonly finish: PassEpilogue | undefined;
  /** Where it is `repaired`, this is the pass before the repair. A repair itself is `guarded`. */
  readonly subnormals: SubnormalHandling;
  /** Set for a repair: the keys that the scans of A and B found, each with its lines as rows. */
  readonly scans?: readonly Strided[] | undefined;
}

export interface PassEpilogue {
  readonly program: ElementProgram;
  /** The output whose buffer holds the sums until the program overwrites them, or −1. */
  readonly inPlace: number;
  /** The places of its arguments among the call's words. */
  readonly words: readonly number[];
}

/** An operand on its way to a workspace. The box has one row, and the operand's outer axis as its columns. */
export interface Move {
  readonly sizes: readonly number[];
  readonly from: Operand;
  readonly to: Strided;
}
