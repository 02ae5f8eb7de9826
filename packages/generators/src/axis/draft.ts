// A plan while it is being made.

import { elementBytes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { SlotView } from "../elementwise/job.js";
import { planElements } from "../elementwise/plan.js";
import type { ElementProgram } from "../elementwise/program.js";
import { elementCount, type Plan, type Step, type Target, type View } from "../plan.js";
import { AXIS, INNER, OUTER } from "./lines.js";

export class Draft {
  readonly target: Target;
  readonly capabilities: Capabilities;
  readonly steps: Step[] = [];
  readonly #firstWorkspace: number;
  readonly #sizesBytes = new Map<string, number>();

  constructor(target: Target, operandCount: number) {
    this.target = target;
    this.capabilities = target.capabilities;
    this.#firstWorkspace = operandCount;
  }

  /** Room for a view with no gaps. Requests of one name share their memory. */
  workspace(name: string, view: View): SlotView {
    const sizeBytes = Math.ceil((elementCount(view.shape) * elementBytes[view.type]) / 16) * 16;
    this.#sizesBytes.set(name, Math.max(sizeBytes, this.#sizesBytes.get(name) ?? 0));
    return { slot: this.#firstWorkspace + [...this.#sizesBytes.keys()].indexOf(name), view };
  }

  /**
   * Maps views of lines, in the order in which dense ones lie in memory. `words` places the program's arguments, and
   * `positionLines` lays out its `index`.
   */
  mapLines(
    program: ElementProgram,
    inputs: readonly SlotView[],
    outputs: readonly SlotView[],
    { words = [], positionLines }: { words?: readonly number[]; positionLines?: View } = {},
  ): void {
    const order = (sizes: readonly number[]): number[] =>
      [OUTER, AXIS, INNER].map((from) => sizes[from] ?? 0);
    const shape = order(outputs[0]?.view.shape ?? []);
    const laidOut = ({ slot, view }: SlotView): SlotView => ({
      slot,
      view: { ...view, shape, strides: order(view.strides) },
    });
    const positions = positionLines && laidOut({ slot: 0, view: positionLines }).view;
    const job = { program, shape, inputs: inputs.map(laidOut), outputs: outputs.map(laidOut), positions };
    for (const step of planElements(job, this.capabilities))
      this.steps.push({ ...step, takesArguments: words });
  }

  finish(): Plan {
    return {
      steps: this.steps,
      workspaces: [...this.#sizesBytes.values()].map((sizeBytes) => ({ sizeBytes })),
    };
  }
}
