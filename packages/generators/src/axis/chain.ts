// A line chain: elementwise work, reductions and normalisations along one axis, which are planned together.
// Every value is rounded to its type, so a chain has the bits of its members run one by one.

import type { ElementProgram } from "../elementwise/program.js";
import type { View } from "../plan.js";
import type { Normalisation } from "./normalisers.js";
import type { Reduction, ReductionStage } from "./catalogue.js";

/** A source numbers a value: the chain's inputs come first, then each member's outputs in turn. */
export type LineMember =
  | {
      readonly kind: "element";
      readonly program: ElementProgram;
      readonly sources: readonly number[];
      /** It runs once for each line: all its sources have one value for each line, and so have its outputs. Such a program never `usesIndex`. */
      readonly perLine: boolean;
    }
  | {
      readonly kind: "reduction";
      /** It gives one value for each line, of `reductionType`, or the words of a state before its last stage. */
      readonly reduction: Reduction;
      /** Without one, the member is the whole reduction. */
      readonly stage?: ReductionStage | undefined;
      readonly sources: readonly number[];
    }
  | {
      readonly kind: "normalisation";
      readonly form: Normalisation;
      /** x, then the weight and the bias that there are, which are inputs of the chain. */
      readonly sources: readonly number[];
    };

/** The inputs, the outputs and two more buffers must fit the device's bindings. No output shares memory with an input. */
export interface LineChain {
  /** `[outer, length, inner]`. With a zero in it, nothing is stored. */
  readonly shape: readonly number[];
  /** Each has that shape, and no negative stride. One that a `perLine` member reads has stride 0 on the axis. */
  readonly inputs: readonly View[];
  /** At least one is not an `element`. A value for each line is repeated along the axis where a member needs it so. */
  readonly members: readonly LineMember[];
  /** Members' values to store, each once: dense `[outer, length, inner]`, or dense `[outer, 1, inner]` for one value a line. */
  readonly outputs: readonly number[];
  /** One element member's product may fuse with another's sum. It needs the `cross-kernel-contraction` grant. */
  readonly contract?: boolean | undefined;
  /** Idle workgroup memory for the one-launch kernel of a GPU. It is left out where it does not fit. */
  readonly padBytes?: number | undefined;
  readonly onPadLeftOut?: (() => void) | undefined;
}
