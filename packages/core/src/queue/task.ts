// One call's work, from the call until it is issued to the device.

import type { Consumer, ElementProgram, Plan, Target, View } from "@samebit/generators";
import type { Grant, Snapshot } from "@samebit/policy";
import type { Storage } from "../memory/storage.js";

export interface Operand {
  readonly storage: Storage;
  readonly view: View;
}

/** Every operand has the same shape. */
export interface ElementWork {
  readonly kind: "element";
  readonly program: ElementProgram;
}

export interface PlannedWork {
  readonly kind: "planned";
  /** All that the plan depends on, besides the operands' views and the policy. */
  readonly key: string;
  /** Its slots are the inputs, the outputs, and its workspaces. */
  plan(target: Target): Plan;
  /**
   * For work with one output that can run a consumer inside its own launches. The slots are its inputs, the
   * consumer's inputs and outputs, and its workspaces. The consumer's argument words follow its own.
   */
  planWith?: ((target: Target, consumer: Consumer) => Plan) | undefined;
  /** The bindings that its last launch needs beyond its operands and one workspace. */
  readonly extraBindings?: number | undefined;
  /** Grants that it has already relied on, which a fused kernel must have too. */
  readonly needs?: readonly Grant[] | undefined;
}

export interface Task {
  /** As it stood at the call. It carries the operation's name. */
  readonly policy: Snapshot;
  readonly work: ElementWork | PlannedWork;
  readonly inputs: readonly Operand[];
  /** An output that the task also reads is among the inputs too. */
  readonly outputs: readonly Operand[];
  /** Words for the steps that take arguments. */
  readonly words: readonly number[];
  /** The call's stack, kept only under `SAMEBIT_EAGER`. */
  stack?: string | undefined;
}

/** What is issued as one: a task, or several fused. It releases its members' storage. */
export interface Unit extends Task {
  readonly members: readonly Task[];
}

const viewKeys = new WeakMap<View, string>();

export function viewKey(view: View): string {
  let key = viewKeys.get(view);
  if (key === undefined) {
    key = `${view.type}[${view.shape.join()}/${view.strides.join()}+${view.offset}]`;
    viewKeys.set(view, key);
  }
  return key;
}

export function sameView(a: View, b: View): boolean {
  return a === b || viewKey(a) === viewKey(b);
}
