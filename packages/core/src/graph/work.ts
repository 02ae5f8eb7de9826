// What an operation asks of the scheduler. The kind of work decides what it can fuse with.

import type { Consumer, ElementProgram, Normalisation, Plan, Prologue } from "@samebit/generators";
import type { Reduction, ReductionStage, Target, View } from "@samebit/generators";
import type { Grant } from "@samebit/policy";

/** Every operand has the same shape. */
export interface ElementWork {
  readonly kind: "element";
  readonly program: ElementProgram;
}

/** Work along the middle axis of operands that are `[outer, length, inner]`. A reduction's output has a length of 1. */
export type LineWork =
  | { readonly kind: "reduction"; readonly reduction: Reduction; readonly stage?: ReductionStage }
  | {
      readonly kind: "normalisation";
      readonly form: Normalisation;
      /** Idle workgroup memory, for experiments. */
      readonly padBytes: number;
      readonly onPadLeftOut: () => void;
    };

/** The elementwise work that runs inside planned work. */
export interface Fused {
  /** By input. A prologue's inputs take the place of that input's slot, and its words come before the work's own. */
  readonly prologues?: readonly (Prologue | undefined)[] | undefined;
  /** Its inputs and outputs take the place of the output's slot, and its words follow the work's own. */
  readonly epilogue?: Consumer | undefined;
}

/** Work with a planner of its own. */
export interface PlannedWork {
  readonly kind: "planned";
  /** All that the plan depends on, besides the operands' views, the policy and what is fused. */
  readonly key: string;
  /** Its slots are the inputs, the outputs, and its workspaces. */
  plan(target: Target, fused: Fused): Plan;
  /** Only for work with one output. */
  readonly takesEpilogue?: boolean | undefined;
  /** Why it cannot take an epilogue that loads these views, which have the output's shape. */
  readonly epilogueObstacle?: ((views: readonly View[]) => string | undefined) | undefined;
  readonly prologues?: {
    /** So many of the first inputs can have one. */
    readonly inputCount: number;
    obstacle(target: Target, fused: Fused): string | undefined;
  };
  /** The bindings that its last launch needs beyond its operands and one workspace. */
  readonly extraBindings?: number | undefined;
  /** Words that follow the node's own, and depend only on what the plan depends on. */
  readonly extraWords?: readonly number[] | undefined;
  /** Grants that it has already relied on, which a fused kernel must have too. */
  readonly needs?: readonly Grant[] | undefined;
}

export type Work = ElementWork | LineWork | PlannedWork;
