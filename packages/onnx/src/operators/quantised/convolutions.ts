// Convolutions of codes. The patches of the images are copied out as bytes, and meet the weights in an integer product.

import { pad, reshape, slice, stack, type Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { elementCount, formatShape } from "../../values/value.js";
import type { Call } from "../call.js";
import { reading } from "../choice.js";
import { imagesOf, positive, shapeAs } from "../layers/checks.js";
import { convolveBy } from "../layers/conv.js";
import { autoPadOf, positionsOf, slidesOf, type Slide } from "../layers/window.js";
import type { Operator, Operators } from "../operator.js";
import type { Numbers } from "../types.js";
import { areWeights, as, byteTypeAt, minus, opposing, plus, scaleAt, times, zeroAt } from "./codes.js";
import type { Arrange, Bytes, Operand } from "./codes.js";
import { centredSums, integerProduct } from "./integer-product.js";
import { requantise } from "./products.js";

/** The places of the inputs. */
interface Places {
  readonly xZero: number;
  readonly weights: number;
  readonly weightZero: number;
}

/** The padding stands for 0, so it holds the zero point. Bytes wrap, so they can be moved by it and back. */
function padded({ codes, zero }: Operand, slides: readonly Slide[]): Numbers {
  if (slides.every(({ before, after }) => before + after === 0)) return codes;
  const widths = [[0, 0], [0, 0], ...slides.map(({ before, after }) => [before, after])];
  return typeof zero === "number"
    ? pad(codes, widths, { value: zero })
    : plus(pad(minus(codes, zero), widths), zero);
}

/** `[batch, channels, ...taps, ...positions]`. The axes are unfolded one by one, so a window of 7 × 7 takes 14 copies. */
function patchesOf(x: Operand, slides: readonly Slide[]): Numbers {
  return slides.reduceRight(
    (images, { taps, stride, dilation, positions }, at) => {
      const axis = at - slides.length;
      const tap = (start: number): Numbers =>
        slice(images, { axis, start, end: start + (positions - 1) * stride + 1, step: stride });
      if (taps === 1) return reshape(tap(0), tap(0).shape.toSpliced(2, 0, 1));
      return stack(
        Array.from({ length: taps }, (_, which) => tap(which * dilation)),
        2,
      );
    },
    padded(x, slides),
  );
}

const groupsOf = ({ attributes }: Call): number => positive("group", attributes.int("group", 1));

/** As `[groups, results in a group, depth]`. `arrange` takes what each result channel has one of. */
function weightsOf(call: Call, places: Places): Operand & { readonly arrange: Arrange } {
  const [[results = 0, ...summed], groups] = [call.shape(places.weights), groupsOf(call)];
  if (results % groups !== 0)
    throw invalidInput(
      `${groups} groups do not divide weights of ${formatShape(call.shape(places.weights))}`,
    );
  const arrange: Arrange = (_, at) => {
    shapeAs(call, at, [results]);
    return [groups, results / groups, 1];
  };
  return {
    codes: reshape(call.tensor(places.weights) as Bytes, [groups, results / groups, elementCount(summed)]),
    zero: zeroAt(call, places.weightZero, byteTypeAt(call, places.weights), arrange),
    centredSums: call.prepared as Numbers | undefined,
    arrange,
  };
}

/** `finish` takes the sums as `[batch, groups, results in a group, positions]`, and arranges what each result channel has. */
function convolution(
  call: Call,
  places: Places,
  finish: (sums: Numbers, arrange: Arrange) => Tensor,
): Tensor {
  const [{ batch, channels, lengths }, groups] = [imagesOf(call.shape(0)), groupsOf(call)];
  const [results = 0, ...summed] = call.shape(places.weights);
  if ((summed[0] ?? NaN) * groups !== channels)
    throw invalidInput(
      `weights of ${formatShape(call.shape(places.weights))} in ${groups} groups do not suit ${formatShape(call.shape(0))}`,
    );
  const weights = weightsOf(call, places);
  const slides = slidesOf(call, lengths, summed.slice(1));
  const [each, depth, positions] = [
    results / groups,
    elementCount(summed),
    elementCount(positionsOf(slides)),
  ];
  const x = { codes: call.tensor(0) as Bytes, zero: zeroAt(call, places.xZero, byteTypeAt(call, 0)) };

  function byPatches(): Numbers {
    const images = opposing(x, weights.codes.dtype);
    const patches = reshape(patchesOf(images, slides), [batch, groups, depth, positions]) as Bytes;
    return integerProduct(weights, { codes: patches, zero: images.zero });
  }
  // Each patch would meet only a few weights, and core has a kernel for such windows.
  function depthwise(): Numbers {
    const centred = ({ codes, zero }: Operand): Numbers => minus(as(codes, "i32"), as(zero, "i32"));
    const sums = convolveBy(slides, centred(x), reshape(centred(weights), [results, ...summed]), { groups });
    return reshape(sums, [batch, groups, each, positions]);
  }
  const sums = groups > 1 && groups === channels ? depthwise() : byPatches();
  return reshape(finish(sums, weights.arrange), [batch, results, ...positionsOf(slides)]);
}

function operatorOf(
  places: Places,
  finish: (call: Call, sums: Numbers, arrange: Arrange) => Tensor,
): Operator {
  return {
    prefersKnown: [places.weightZero],
    refuse: (node) =>
      node.attributes.flag("channels_last") ? "with channels_last" : reading(autoPadOf)(node),
    prepare: (call) =>
      areWeights(call, places.weights, places.weightZero, 3)
        ? centredSums(weightsOf(call, places), -1)
        : undefined,
    run: (call) => convolution(call, places, (sums, arrange) => finish(call, sums, arrange)),
  };
}

export const convolutions: Operators = {
  ConvInteger: operatorOf({ xZero: 2, weights: 1, weightZero: 3 }, (_, sums) => sums),
  QLinearConv: operatorOf({ xZero: 2, weights: 3, weightZero: 5 }, (call, sums, arrange) => {
    const bias = call.has(8) ? reshape(call.tensor(8) as Numbers, arrange(call.shape(8), 8)) : 0;
    return requantise(call, plus(sums, bias), times(scaleAt(call, 1), scaleAt(call, 4, arrange)), 6);
  }),
};
