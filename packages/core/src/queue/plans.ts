// Remembers each unit's plan and pipelines, so that a warm launch builds nothing.

import type { Size3 } from "@samebit/kernel/ir";
import { planElements, type Plan, type Step, type Target } from "@samebit/generators";
import { targetUnder } from "./compiler.js";
import { WrongAnswerError } from "./known-answer.js";
import type { Compiled, Pipelines } from "./pipelines.js";
import { viewKey, type Operand, type Unit } from "./task.js";

const MAX_PLANS = 2048;

/** Until `compiling` has resolved, the plan may still give way to its fallback. */
export interface Prepared {
  plan: Plan;
  steps: readonly { readonly step: Step; readonly compiled: Compiled }[];
  compiling: Promise<void> | undefined;
}

const isWrong = ({ state }: Compiled): boolean =>
  state !== undefined && "failure" in state && state.failure instanceof WrongAnswerError;

/** An input that an element program also writes shares the output's slot, so that it is bound once. */
function slotOf({ inputs, outputs }: Unit, { storage }: Operand, at: number): number {
  const output = outputs.findIndex((other) => other.storage === storage);
  return output >= 0 ? inputs.length + output : at;
}

function keyOf(unit: Unit): string {
  const { work, inputs, outputs } = unit;
  let key = `${unit.policy.key}|${work.kind === "element" ? work.program.key : work.key}|`;
  for (const [at, input] of inputs.entries()) key += `${slotOf(unit, input, at)}${viewKey(input.view)}`;
  for (const { view } of outputs) key += viewKey(view);
  return key;
}

function planOf(unit: Unit, target: Target): Plan {
  const { work } = unit;
  if (work.kind === "planned") return work.plan(targetUnder(unit.policy, target));
  const inputs = unit.inputs.map((input, at) => ({ slot: slotOf(unit, input, at), view: input.view }));
  const outputs = unit.outputs.map(({ view }, at) => ({ slot: inputs.length + at, view }));
  const shape = outputs[0]?.view.shape ?? [0];
  return { steps: planElements({ program: work.program, shape, inputs, outputs }, target.capabilities) };
}

export function exceeds(grid: Size3, most: Size3): boolean {
  return grid[0] > most[0] || grid[1] > most[1] || grid[2] > most[2];
}

export class Plans {
  readonly #target: Target;
  readonly #pipelines: Pipelines;
  /** Two generations: when the young one fills, the old one is dropped with all that was not used since. */
  #young = new Map<string, Prepared>();
  #old = new Map<string, Prepared>();

  constructor(target: Target, pipelines: Pipelines) {
    this.#target = target;
    this.#pipelines = pipelines;
  }

  /** Starts the compiles that the unit needs. */
  prepare(unit: Unit): Prepared {
    const key = keyOf(unit);
    const young = this.#young.get(key);
    const known = young ?? this.#old.get(key);
    const warm = known?.steps.every(({ compiled }) => !this.#pipelines.touch(compiled).evicted);
    const prepared = known && warm ? known : this.#compile(known?.plan ?? planOf(unit, this.#target), unit);
    if (prepared === young) return prepared;
    if (this.#young.size >= MAX_PLANS / 2)
      [this.#old, this.#young] = [this.#young, new Map<string, Prepared>()];
    this.#young.set(key, prepared);
    return prepared;
  }

  #compile(plan: Plan, unit: Unit): Prepared {
    const { maxGrid } = this.#target.capabilities.limits;
    const steps = plan.steps
      .filter(({ grid }) => !grid.includes(0))
      .map((step) => ({
        step,
        compiled: this.#pipelines.get(step.program, unit.policy, exceeds(step.grid, maxGrid)),
      }));
    const waits = steps.flatMap(({ compiled }) => (compiled.state ? [] : compiled.settled));
    const settled = (): Prepared =>
      plan.fallback && steps.some(({ compiled }) => isWrong(compiled))
        ? this.#compile(plan.fallback(), unit)
        : { plan, steps, compiling: undefined };
    if (waits.length === 0) return settled();
    const compiling = Promise.all(waits).then(async () => {
      const last = settled();
      await last.compiling;
      Object.assign(prepared, last);
    });
    const prepared: Prepared = { plan, steps, compiling };
    return prepared;
  }
}
