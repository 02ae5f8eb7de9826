// Core convolves along one or two axes. An axis before those is unfolded: its taps join the channels, and its
// positions join the batch. So a sum still runs over the channels and then the window, in the product's order.

import { concat, conv, convTranspose, gather, reshape, silu, slice, transpose, zeros } from "@samebit/core";
import type { Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import { elementCount, formatShape } from "../../values/value.js";
import type { Call } from "../call.js";
import { choice, reading } from "../choice.js";
import type { Operators } from "../operator.js";
import type { Numbers } from "../types.js";
import { checkTable, imagesOf, shapeAs } from "./checks.js";
import { floatsAt, narrowed, wideAt } from "./floats.js";
import {
  autoPadOf,
  perAxis,
  OUTSIDE,
  slideOptions,
  slidesOf,
  spanOf,
  splitPadding,
  stepsOf,
  type Slide,
} from "./window.js";

interface Options {
  readonly bias?: Tensor | undefined;
  readonly groups: number;
}

/** Runs `rest` without the first spatial axis. `sourceOf` gives the element that a tap of a position meets. */
function unfolding(
  x: Numbers,
  { length, taps, positions }: Slide,
  sourceOf: (position: number, tap: number) => number,
  rest: (x: Numbers) => Numbers,
): Numbers {
  const [batch = 0, channels = 0, , ...inner] = x.shape;
  checkTable(positions * channels * taps);
  const indices = new Int32Array(positions * channels * taps).map((_, at) => {
    const source = sourceOf(Math.floor(at / (channels * taps)), at % taps);
    const channel = Math.floor(at / taps) % channels;
    return Number.isInteger(source) && source >= 0 && source < length ? channel * length + source : OUTSIDE;
  });
  const planes = reshape(x, [batch, channels * length, elementCount(inner)]);
  const picked = gather(planes, x.runtime.tensor(indices), { axis: 1, outOfRange: "zero" });
  const result = rest(reshape(picked, [batch * positions, channels * taps, ...inner]));
  const unfolded = reshape(result, [batch, positions, ...result.shape.slice(1)]);
  return transpose(unfolded, [...unfolded.shape.keys()].with(1, 2).with(2, 1));
}

export function convolveBy(
  slides: readonly Slide[],
  x: Numbers,
  weights: Numbers,
  options: Options,
): Numbers {
  const [first, ...others] = slides;
  if (!first || others.length < 2) return conv(x, weights, { ...slideOptions(slides), ...options });
  const [results = 0, channels = 0, , ...window] = weights.shape;
  const merged = reshape(weights, [results, channels * first.taps, ...window]);
  const sourceOf = (position: number, tap: number): number =>
    position * first.stride + tap * first.dilation - first.before;
  return unfolding(x, first, sourceOf, (planes) => convolveBy(others, planes, merged, options));
}

/** A convolution of any rank and any type that core's takes, by the node's window attributes and `group`. */
function convolve(call: Call, x: Tensor, weights: Tensor, bias?: Tensor): Tensor {
  const slides = slidesOf(call, imagesOf(x.shape).lengths, weights.shape.slice(2));
  return convolveBy(slides, x as Numbers, weights as Numbers, {
    bias,
    groups: call.attributes.int("group", 1),
  });
}

/** The results along an axis before any is cut or added. */
const reachOf = (step: Omit<Slide, "positions">): number => (step.length - 1) * step.stride + spanOf(step);

/** Here the positions are the result's elements, and the padding is cut from them. */
function transposedSlides(call: Call): Slide[] {
  const steps = stepsOf(call, imagesOf(call.shape(0)).lengths, call.shape(1).slice(2));
  const added = perAxis(call, "output_padding", steps.length, 0);
  // Some exporters give the batch and the channels too.
  const shape = call.attributes.ints("output_shape", []);
  if (![0, steps.length, steps.length + 2].includes(shape.length))
    throw invalidInput(`output_shape is ${formatShape(shape)}, and this input needs ${steps.length} entries`);
  const isSame = ["upper", "lower"].includes(autoPadOf(call));
  return steps.map((step, axis) => {
    const whole = reachOf(step) + (added[axis] ?? 0);
    const wanted = shape.at(axis - steps.length) ?? (isSame ? step.length * step.stride : undefined);
    const positions = wanted ?? whole - step.before - step.after;
    if (positions < 1) throw invalidInput(`axis ${axis + 2} of the result would have ${positions} elements`);
    return {
      ...step,
      positions,
      ...(wanted !== undefined && splitPadding(call, Math.max(whole - wanted, 0))),
    };
  });
}

function transposeBy(slides: readonly Slide[], x: Numbers, weights: Numbers, options: Options): Numbers {
  const [first, ...others] = slides;
  if (!first || others.length < 2) {
    const outputPadding = slides.map(
      (slide) => slide.before + slide.positions + slide.after - reachOf(slide),
    );
    return convTranspose(x, weights, { ...slideOptions(slides), outputPadding, ...options });
  }
  const [channels = 0, results = 0, , ...window] = weights.shape;
  const tapsFirst = transpose(weights, [...weights.shape.keys()].with(1, 2).with(2, 1));
  const merged = reshape(tapsFirst, [channels * first.taps, results, ...window]);
  const sourceOf = (position: number, tap: number): number =>
    (position + first.before - tap * first.dilation) / first.stride;
  return unfolding(x, first, sourceOf, (planes) => transposeBy(others, planes, merged, options));
}

const endsInSilu = (node: Call | Node): boolean =>
  choice(node, "activation", "none", { none: false, silu: true, swish: true });

function causalConv(call: Call): Tensor[] {
  const [batch = 0, channels = 0, length = 0] = shapeAs(call, 0, ["batch", "channels", "length"]);
  const [, , taps = 1] = shapeAs(call, 1, [channels, 1, "taps"]);
  const stateShape = [batch, channels, taps - 1];
  if (call.has(3)) shapeAs(call, 3, stateShape);
  const x = wideAt(call, 0);
  const past = call.has(3) ? wideAt(call, 3) : zeros(call.runtime, stateShape, { dtype: x.dtype });
  const joined = concat([past, x], 2);
  const y = conv(joined, wideAt(call, 1), {
    bias: call.has(2) ? wideAt(call, 2) : undefined,
    groups: channels,
  });
  return [endsInSilu(call) ? silu(y) : y, slice(joined, { axis: 2, start: length })].map((one) =>
    narrowed(call, one),
  );
}

export const convolutions: Operators = {
  Conv: {
    run: (call) => convolve(call, floatsAt(call, 0), call.tensor(1), call.optional(2)),
    refuse: reading(autoPadOf),
  },
  ConvTranspose: {
    run: (call) =>
      transposeBy(transposedSlides(call), floatsAt(call, 0), floatsAt(call, 1), {
        bias: call.optional(2),
        groups: call.attributes.int("group", 1),
      }),
    refuse: reading(autoPadOf),
  },
  CausalConvWithState: { run: causalConv, refuse: reading(endsInSilu) },
};
