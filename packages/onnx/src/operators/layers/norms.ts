import {
  add,
  averagePool,
  broadcastTo,
  divide,
  equal,
  layerNorm,
  mean,
  multiply,
  norm,
  pow,
} from "@samebit/core";
import {
  reshape,
  rmsNorm,
  rsqrt,
  sqrt,
  square,
  std,
  subtract,
  variance,
  where,
  type Tensor,
} from "@samebit/core";
import { invalidInput } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import { typeName } from "../../format/types.js";
import { elementCount } from "../../values/value.js";
import { axisOf } from "../axes.js";
import type { Call } from "../call.js";
import type { Operators } from "../operator.js";
import { isFloat, type Floats } from "../types.js";
import { imagesOf, positive, shapeAs } from "./checks.js";
import { asType, floatsAt, narrowed, wideAt, wideType } from "./floats.js";

const epsilonOf = ({ attributes }: Call): number => attributes.float("epsilon", 1e-5);
const stashOf = ({ attributes }: Call | Node): string => typeName(attributes.int("stash_type", 1));

const refuseStash = (node: Node): string | undefined =>
  isFloat(stashOf(node)) ? undefined : `with the stash_type ${stashOf(node)}`;

/** `stash_type` can widen the type that is computed in, but never narrows it. */
const stashed = (call: Call, at: number): Floats =>
  asType(floatsAt(call, at), stashOf(call) === "f64" ? "f64" : wideType(call.type(0)));

/** The input, with its axes from `axis` on as one. */
function linesOf(call: Call): { lines: Floats; axis: number } {
  const x = stashed(call, 0);
  const axis = axisOf(call, -1);
  return { lines: reshape(x, [...x.shape.slice(0, axis), elementCount(x.shape.slice(axis))]), axis };
}

/** Normalises the lines, and applies the inputs that follow. They broadcast, so they may differ from line to line. */
function normalised(call: Call, normalise: typeof layerNorm): Floats {
  const [{ lines, axis }, shape] = [linesOf(call), call.shape(0)];
  const [weight, bias] = [1, 2].map((at) => (call.has(at) ? stashed(call, at) : undefined));
  const epsilon = epsilonOf(call);
  const isVector = (one: Floats | undefined): boolean =>
    !one || one.shape.join() === shape.slice(axis).join();
  if (isVector(weight) && isVector(bias)) {
    const [flatWeight, flatBias] = [weight, bias].map((one) => one && reshape(one, [one.size]));
    return reshape(normalise(lines, { weight: flatWeight, bias: flatBias, epsilon }), shape);
  }
  const plain = reshape(normalise(lines, { epsilon }), shape);
  const scaled = weight ? multiply(plain, broadcastTo(weight, shape)) : plain;
  return bias ? add(scaled, broadcastTo(bias, shape)) : scaled;
}

function layerNormalization(call: Call): Tensor[] {
  const y = narrowed(call, normalised(call, layerNorm));
  if (!call.wants(1) && !call.wants(2)) return [y];
  const { lines, axis } = linesOf(call);
  const along = { axis, keepDims: true };
  const centre = mean(lines, along);
  const inverse = rsqrt(add(mean(square(subtract(lines, centre)), along), epsilonOf(call)));
  const shape = y.shape.map((length, at) => (at < axis ? length : 1));
  return [
    y,
    ...[centre, inverse].map((one) => reshape(asType(one, stashOf(call) as Floats["dtype"]), shape)),
  ];
}

/** `scale` and `bias` have an element for each of `parts` runs of channels. */
function groupNormalization(call: Call, groups: number, parts: number): Tensor {
  const x = stashed(call, 0);
  const { batch, channels, lengths } = imagesOf(x.shape, 0);
  if (channels % groups !== 0) throw invalidInput(`${groups} groups do not divide ${channels} channels`);
  const lines = reshape(x, [batch, groups, (channels / groups) * elementCount(lengths)]);
  const [scale, bias] = [1, 2].map((at) => {
    shapeAs(call, at, [parts]);
    const repeated = broadcastTo(reshape(stashed(call, at), [parts, 1]), [parts, channels / parts]);
    return reshape(repeated, [channels, ...lengths.map(() => 1)]);
  }) as [Floats, Floats];
  const plain = reshape(layerNorm(lines, { epsilon: epsilonOf(call) }), x.shape);
  return narrowed(call, add(multiply(plain, scale), bias));
}

/** Before opset 14, a node is in training mode if it has more outputs than one. */
const isTraining = ({ opset, attributes, outputs }: Node): boolean =>
  opset >= 14 ? attributes.flag("training_mode") : outputs.slice(1).some(Boolean);

/** `x · factor + shift`, so that the epilogue of a convolution loads two values for each channel, and divides nothing. */
function batchNormalization(call: Call): Tensor[] {
  const x = wideAt(call, 0);
  const [, channels = 1, ...lengths] = x.shape;
  // Until opset 9, each element of an image may have statistics of its own.
  const isSpatial = call.attributes.flag("spatial", true);
  const given = isSpatial ? [channels] : [channels, ...lengths];
  const shape = isSpatial ? [channels, ...lengths.map(() => 1)] : given;
  const [scale, bias, oldMean, oldVariance] = [1, 2, 3, 4].map((at) => {
    shapeAs(call, at, given);
    return reshape(wideAt(call, at), shape);
  }) as [Floats, Floats, Floats, Floats];
  const apply = (centre: Floats, spread: Floats): Floats => {
    const factor = divide(scale, sqrt(add(spread, epsilonOf(call))));
    const shift = subtract(bias, multiply(centre, factor));
    return narrowed(call, add(multiply(x, factor), shift));
  };
  if (!isTraining(call.node)) return [apply(oldMean, oldVariance)];

  const axis = isSpatial ? [...x.shape.keys()].filter((at) => at !== 1) : [0];
  const [centre, spread] = [reshape(mean(x, axis), shape), reshape(variance(x, axis), shape)];
  const momentum = call.attributes.float("momentum", 0.9);
  const running = (old: Floats, now: Floats): Floats =>
    reshape(
      asType(add(multiply(old, momentum), multiply(now, 1 - momentum)), floatsAt(call, 3).dtype),
      given,
    );
  return [apply(centre, spread), running(oldMean, centre), running(oldVariance, spread)];
}

function lpNormalization(call: Call): Tensor {
  const [x, { attributes }] = [wideAt(call, 0), call];
  const size = norm(x, {
    axis: attributes.int("axis", -1),
    ord: positive("p", attributes.int("p", 2)),
    keepDims: true,
  });
  return narrowed(call, where(equal(size, 0), 0, divide(x, size)));
}

const axesOf = ({ attributes }: Call | Node): readonly number[] => attributes.ints("axes", [0, 2, 3]);

function meanVarianceNormalization(call: Call): Tensor {
  const [x, along] = [wideAt(call, 0), { axis: axesOf(call), keepDims: true }];
  return narrowed(
    call,
    divide(subtract(x, mean(x, along)), add(std(x, along), call.attributes.float("epsilon", 1e-9))),
  );
}

function localResponseNormalization(call: Call): Tensor {
  const [x, { attributes }] = [wideAt(call, 0), call];
  const { batch, channels, lengths } = imagesOf(x.shape, 0);
  const size = positive("size", attributes.int("size"));
  const squares = reshape(square(x), [batch, 1, channels, elementCount(lengths)]);
  const means = reshape(averagePool(squares, [size, 1], { stride: 1, padding: "same" }), x.shape);
  const base = add(multiply(means, attributes.float("alpha", 1e-4)), attributes.float("bias", 1));
  return narrowed(call, divide(x, pow(base, attributes.float("beta", 0.75))));
}

export const norms: Operators = {
  LayerNormalization: { run: layerNormalization, refuse: refuseStash },
  RMSNormalization: {
    run: (call) => asType(normalised(call, rmsNorm), floatsAt(call, 1).dtype),
    refuse: refuseStash,
  },
  InstanceNormalization: {
    run(call) {
      const { channels } = imagesOf(call.shape(0), 0);
      return groupNormalization(call, channels, channels);
    },
  },
  GroupNormalization: {
    run(call) {
      const groups = positive("num_groups", call.attributes.int("num_groups"));
      return groupNormalization(call, groups, call.opset < 21 ? groups : imagesOf(call.shape(0), 0).channels);
    },
    refuse: refuseStash,
  },
  BatchNormalization: {
    run: batchNormalization,
    mixesBatch: isTraining,
    // Runtimes disagree on what the saved variance is.
    refuse: ({ outputs }) =>
      outputs.slice(3).some(Boolean) ? "with the outputs saved_mean and saved_var" : undefined,
  },
  LpNormalization: { run: lpNormalization },
  MeanVarianceNormalization: {
    run: meanVarianceNormalization,
    mixesBatch: (node) => axesOf(node).includes(0),
  },
  LRN: { run: localResponseNormalization },
};
