// A reduction or a normalisation as a line chain of its own.

import type { Consumer } from "../elementwise/job.js";
import { planElements } from "../elementwise/plan.js";
import { pick, range } from "../lists.js";
import { denseView, elementCount, type Plan, type Target, type View } from "../plan.js";
import { elementBytes } from "@samebit/kernel/ir";
import type { LineMember } from "./chain.js";
import { linesOf } from "./lines.js";
import type { Normalisation } from "./normalisers.js";
import { planLineChain } from "./plan.js";
import type { Reduction } from "./statistics.js";

export interface NormalisationRequest {
  readonly form: Normalisation;
  /** Floats, for which `linesOf` gives lines. */
  readonly x: View;
  readonly axis: number;
  /** The weight and the bias that there are, each with one axis and x's type. */
  readonly parameters: readonly View[];
  readonly padBytes?: number | undefined;
  readonly onPadLeftOut?: (() => void) | undefined;
  readonly consumer?: Consumer | undefined;
}

function axisInMiddle(lines: View): View {
  const order = (sizes: readonly number[]): number[] => [0, 2, 1].map((from) => pick(sizes, from));
  return { ...lines, shape: order(lines.shape), strides: order(lines.strides) };
}

/** `x` is lines, in slot 0, and slot 1 is the dense result. */
export function planReduction(reduction: Reduction, x: View, target: Target): Plan {
  const input = axisInMiddle(x);
  const members = [{ kind: "reduction" as const, reduction, sources: [0] }];
  return planLineChain({ shape: input.shape, inputs: [input], members, outputs: [1] }, target);
}

/** The slots are x, the parameters, the consumer's inputs, the dense outputs, and the workspaces. */
export function planNormalisation(request: NormalisationRequest, target: Target): Plan {
  const { form, x, axis, parameters, consumer, padBytes, onPadLeftOut } = request;
  const spread = parameters.map((view) => ({
    ...view,
    shape: x.shape,
    strides: x.shape.map((_, at) => (at === axis ? pick(view.strides, 0) : 0)),
  }));
  const views = [x, ...spread, ...(consumer?.inputs ?? [])];
  const inputs = views.flatMap((view) => linesOf(view, axis) ?? []).map(axisInMiddle);
  const own = 1 + spread.length;
  if (consumer && (inputs.length < views.length || elementCount(x.shape) === 0)) {
    const { program } = consumer;
    const alone = planNormalisation({ ...request, consumer: undefined }, target);
    const result = { slot: views.length + program.outputs.length, view: denseView(x.type, x.shape) };
    const moved = alone.steps.map((step) => ({
      ...step,
      buffers: step.buffers.map((one) =>
        one.slot < own ? one : { ...one, slot: one.slot - own + result.slot },
      ),
    }));
    const job = {
      program,
      shape: x.shape,
      inputs: [result, ...consumer.inputs.map((view, at) => ({ slot: own + at, view }))],
      outputs: program.outputs.map((type, at) => ({
        slot: views.length + at,
        view: denseView(type, x.shape),
      })),
    };
    const sizeBytes = Math.ceil((elementCount(x.shape) * elementBytes[x.type]) / 16) * 16;
    return {
      steps: [...moved, ...planElements(job, target.capabilities)],
      workspaces: [{ sizeBytes }, ...(alone.workspaces ?? [])],
    };
  }
  const members: LineMember[] = [{ kind: "normalisation", form, sources: range(own) }];
  const sources = [inputs.length, ...range(inputs.length).slice(own)];
  if (consumer) members.push({ kind: "element", program: consumer.program, sources, perLine: false });
  const outputs = consumer?.program.outputs.map((_, at) => inputs.length + 1 + at) ?? [inputs.length];
  return planLineChain(
    { shape: pick(inputs, 0).shape, inputs, members, outputs, padBytes, onPadLeftOut },
    target,
  );
}
