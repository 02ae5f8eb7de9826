// Turns a convolution into the scheduler's work.

import { denseView, mayLoseSubnormals, planConv, prefersChannelsLast } from "@samebit/generators";
import { prefersDenseImages, REPAIR_BINDINGS, type ConvRequest, type View } from "@samebit/generators";
import { computeType } from "@samebit/kernel/ir";
import { denseCopy } from "../../graph/copy.js";
import type { Operand, Planner } from "../../graph/graph.js";
import { viewKey } from "../../graph/layout.js";
import { reshapeForwards } from "../../graph/reshape-view.js";
import { alongChannels, finishingProgram, windowWork } from "./window-work.js";

export interface Convolution {
  /** With four axes, and no negative stride. */
  readonly x: Operand;
  readonly weights: Operand;
  /** The elements of the weights that it uses, in the order of `matrices`. */
  readonly taps: View;
  readonly matrices: readonly [groups: number, results: number, summed: number];
  readonly slides: ConvRequest["slides"];
}

function requestOf({ x, taps, matrices, slides }: Convolution): ConvRequest {
  const weights = taps.shape.includes(0) ? denseView(taps.type, matrices) : reshapeForwards(taps, matrices);
  if (weights) return { x: x.view, weights, slides };
  return { x: x.view, weights: denseView(taps.type, matrices), weightSource: taps, slides };
}

const keyOf = ({ taps, matrices, slides }: Convolution): string =>
  `conv ${viewKey(taps)} ${JSON.stringify([matrices, slides])}`;

export function sumsShape({
  x,
  matrices: [groups, results],
  slides,
}: Convolution): [number, number, number, number] {
  return [x.view.shape[0] ?? 0, groups * results, slides[0].positions, slides[1].positions];
}

/** Stores the bare sums at the start of a buffer, in the faster layout. Gives them as `[images, channels, height, width]`. */
export function addSums(planner: Planner, convolution: Convolution, buffer: number): View {
  const { x, weights } = convolution;
  const channelsLast = prefersChannelsLast(requestOf(convolution), planner.target);
  const shape = sumsShape(convolution);
  const [images, channels, height, width] = shape;
  const stored = denseView(
    computeType(x.view.type),
    channelsLast ? [images, height, width, channels] : shape,
  );
  planner.add(
    {
      kind: "planned",
      key: `${keyOf(convolution)} sums`,
      plan: (target) => planConv({ ...requestOf(convolution), channelsLast }, target),
    },
    [x, weights],
    [{ buffer, view: stored }],
  );
  if (!channelsLast) return stored;
  return { ...stored, shape, strides: [height * width * channels, 1, width * channels, channels] };
}

/** `result` has elements, and leaves out the height where it is a signal. */
export function addConvolution(
  planner: Planner,
  given: Convolution,
  bias: Operand | undefined,
  result: Operand,
): void {
  const isCopied = prefersDenseImages(requestOf(given), planner.target);
  const convolution = isCopied ? { ...given, x: denseCopy(planner, given.x) } : given;
  const { x, weights } = convolution;
  const { type, shape } = result.view;
  const program = finishingProgram(x.view.type, bias?.view.type, type);
  const addends = bias ? [{ buffer: bias.buffer, view: alongChannels(bias.view, shape) }] : [];
  const request = requestOf(convolution);

  if (prefersChannelsLast(request, planner.target)) {
    const { buffer } = planner.temporary(computeType(x.view.type), shape);
    const sums = addSums(planner, convolution, buffer);
    const view = { ...sums, shape, strides: sums.strides.toSpliced(2, 4 - shape.length) };
    planner.add({ kind: "element", program }, [{ buffer, view }, ...addends], [result]);
    return;
  }
  const own = { program, inputs: addends.map(({ view }) => view) };
  const work = windowWork(keyOf(convolution), own, (target, epilogue) =>
    planConv({ ...request, epilogue }, target),
  );
  const extraBindings = mayLoseSubnormals(x.view.type, planner.target) ? REPAIR_BINDINGS : 0;
  planner.add({ ...work, extraBindings }, [x, weights, ...addends], [result]);
}
