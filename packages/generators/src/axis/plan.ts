// Plans a line chain, with launches of its own for each member.

import { elementBytes, type ElementType } from "@samebit/kernel/ir";
import type { SlotView } from "../elementwise/job.js";
import { planElements } from "../elementwise/plan.js";
import { argumentWords } from "../elementwise/program.js";
import { pick, range } from "../lists.js";
import { denseView, elementCount, type Plan, type Step, type Target, type Workspace } from "../plan.js";
import type { LineChain } from "./chain.js";
import { linesOf } from "./lines.js";
import { planNormalisation } from "./normalisation.js";
import { planReduction, reductionType } from "./reduction.js";

/** The slots are the inputs, the outputs and the workspaces. The call's words are the element members' arguments. */
export function planLineChain(chain: LineChain, target: Target): Plan {
  const { shape, padBytes, onPadLeftOut } = chain;
  const values: SlotView[] = chain.inputs.map((view, slot) => ({ slot, view }));
  const steps: Step[] = [];
  const workspaces: Workspace[] = [];
  let words = 0;
  const reserve = (workspace: Workspace): number =>
    chain.inputs.length + chain.outputs.length + workspaces.push(workspace) - 1;
  const result = (type: ElementType, own: readonly number[]): SlotView => {
    const at = chain.outputs.indexOf(values.length);
    const sizeBytes = Math.ceil((elementCount(own) * elementBytes[type]) / 16) * 16;
    const slot = at < 0 ? reserve({ sizeBytes }) : chain.inputs.length + at;
    const view = denseView(type, own);
    values.push({
      slot,
      view: { ...view, shape, strides: own[1] === 1 ? view.strides.with(1, 0) : view.strides },
    });
    return { slot, view };
  };
  const include = (plan: Plan, operands: readonly SlotView[]): void => {
    const slots = [...operands.map(({ slot }) => slot), ...(plan.workspaces ?? []).map(reserve)];
    for (const step of plan.steps) {
      const buffers = step.buffers.map((binding) => ({ ...binding, slot: pick(slots, binding.slot) }));
      steps.push({ ...step, buffers, takesArguments: false });
    }
  };

  for (const member of chain.members) {
    const sources = member.sources.map((source) => pick(values, source));
    if (member.kind === "element") {
      const { program } = member;
      const own = member.perLine ? shape.with(1, 1) : shape;
      const inputs = sources.map(({ slot, view }) => ({ slot, view: { ...view, shape: own } }));
      const outputs = program.outputs.map((type) => result(type, own));
      const takesArguments = range(program.arguments.flatMap((type) => argumentWords(type, 0)).length).map(
        () => words++,
      );
      for (const step of planElements({ program, shape: own, inputs, outputs }, target.capabilities))
        steps.push({ ...step, takesArguments });
      continue;
    }
    const x = pick(sources, 0).view;
    if (member.kind === "reduction") {
      const lines = linesOf(x, 1);
      if (!lines) throw new RangeError("A chain's inputs cannot run backwards");
      const output = result(reductionType(member.reduction, x.type), shape.with(1, 1));
      include(planReduction(member.reduction, lines, target), [...sources, output]);
    } else {
      const parameters = sources
        .slice(1)
        .map(({ view }) => ({ ...view, shape: shape.slice(1, 2), strides: view.strides.slice(1, 2) }));
      const request = { form: member.form, x, axis: 1, parameters, padBytes, onPadLeftOut };
      include(planNormalisation(request, target), [...sources, result(x.type, shape)]);
    }
  }
  return { steps, workspaces };
}
