// The planned work that convolutions and pooling share: its results are finished, and its consumers run, inside it.

import type { Consumer, ElementProgram, Plan, Target, View } from "@samebit/generators";
import { elementCount } from "@samebit/generators";
import { computeType } from "@samebit/kernel/ir";
import { reshapeView } from "../../graph/reshape-view.js";
import type { PlannedWork } from "../../graph/work.js";
import type { DType } from "../../memory/host-data.js";
import { chain } from "../matmul/scaling.js";

/** Adds any bias to sums of `type`. Storing the result narrows it. */
export function finishingProgram(type: DType, bias: DType | undefined, output: DType): ElementProgram {
  const sum = computeType(type);
  return {
    key: `finish ${sum} ${bias ?? "none"} ${output}`,
    inputs: bias ? [sum, bias] : [sum],
    arguments: [],
    outputs: [output],
    emit: (_, { inputs }) => [inputs.reduce((total, addend) => total.add(addend))],
  };
}

/** A bias as a view of a result's shape. */
export function alongChannels(bias: View, shape: readonly number[]): View {
  return { ...bias, shape, strides: shape.map((_, axis) => (axis === 1 ? (bias.strides[0] ?? 0) : 0)) };
}

function byPosition(view: View): View | undefined {
  return reshapeView(view, [...view.shape.slice(0, 2), elementCount(view.shape.slice(2))]);
}

/** `own` has the work's last inputs, as views of the result's shape. */
export function windowWork(
  key: string,
  own: Consumer,
  plan: (target: Target, epilogue: Consumer | undefined) => Plan,
): PlannedWork {
  const { inputs, outputs } = own.program;
  const isIdle = inputs.length === 1 && inputs[0] === outputs[0];
  return {
    kind: "planned",
    key: `${key} ${own.program.key}`,
    plan(target, { epilogue }) {
      const consumer = chain(isIdle ? undefined : own, epilogue);
      return plan(
        target,
        consumer && { ...consumer, inputs: consumer.inputs.flatMap((view) => byPosition(view) ?? []) },
      );
    },
    takesEpilogue: true,
    epilogueObstacle: (views) =>
      views.every(byPosition)
        ? undefined
        : "the consumer reads an image whose rows do not follow one another",
  };
}
