// Weights that no strides can show as a matrix, such as a transposed convolution's, are copied into one. The copy
// stays with them until they are written or freed.

import { elementBytes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { planElements } from "../elementwise/plan.js";
import { copyProgram } from "../elementwise/program.js";
import { pick } from "../lists.js";
import { denseView, elementCount, type Plan, type Step, type View, type Workspace } from "../plan.js";

const WEIGHTS = 1;

/** A window's rows are too short for a copy to run along them. */
function withLongestAxisLast(view: View): View {
  const longest = view.shape.lastIndexOf(Math.max(...view.shape));
  const moved = (list: readonly number[]): number[] => [...list.toSpliced(longest, 1), pick(list, longest)];
  return { ...view, shape: moved(view.shape), strides: moved(view.strides) };
}

/** Takes a plan over dense weights, whose operands have so many slots, and gives one that finds them at `source`. */
export function withCopiedWeights(
  plan: Plan,
  source: View,
  operandCount: number,
  capabilities: Capabilities,
): Plan {
  const { workspaces = [] } = plan;
  const slot = operandCount + workspaces.length;
  const key = `conv weights ${JSON.stringify(source)}`;
  const [from, to] = [withLongestAxisLast(source), withLongestAxisLast(denseView(source.type, source.shape))];
  const job = { program: copyProgram(source.type), shape: from.shape };
  const copies = planElements(
    { ...job, inputs: [{ slot: WEIGHTS, view: from }], outputs: [{ slot, view: to }] },
    capabilities,
  );

  const readingCopy = (step: Step): Step => ({
    ...step,
    buffers: step.buffers.map((binding) => (binding.slot === WEIGHTS ? { ...binding, slot } : binding)),
  });
  // What is made from the copy has no inverse that leads back to the weights.
  const madeFromCopy = (workspace: Workspace): Workspace =>
    workspace.keep?.slot === WEIGHTS
      ? { sizeBytes: workspace.sizeBytes, keep: { slot: WEIGHTS, key: `${key} ${workspace.keep.key}` } }
      : workspace;
  const sizeBytes = Math.ceil((elementCount(source.shape) * elementBytes[source.type]) / 16) * 16;
  return {
    steps: [
      ...copies.map((step) => ({ ...step, takesArguments: false, fills: slot })),
      ...plan.steps.map(readingCopy),
    ],
    workspaces: [...workspaces.map(madeFromCopy), { sizeBytes, keep: { slot: WEIGHTS, key } }],
    variant: plan.variant,
  };
}
