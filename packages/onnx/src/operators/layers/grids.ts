import { add, broadcastTo, matmul, multiply, ones, reshape, slice, stack, type Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import { elementCount, formatShape } from "../../values/value.js";
import type { Call } from "../call.js";
import { choice, reading } from "../choice.js";
import type { Operators } from "../operator.js";
import type { Floats } from "../types.js";
import { checkTable, imagesOf, positive, shapeAs } from "./checks.js";
import { narrowed, wideAt } from "./floats.js";
import { sample, type Sampler } from "./sample.js";
import { positionsOf, slidesOf, tapsOf, type Slide } from "./window.js";

function samplerOf(node: Call | Node): Sampler {
  const reflection = node.attributes.flag("align_corners") ? "reflect" : "symmetric";
  const modes = {
    nearest: "nearest",
    linear: "linear",
    bilinear: "linear",
    cubic: "cubic",
    bicubic: "cubic",
  } as const;
  return {
    mode: choice(node, "mode", "linear", modes),
    padding: choice(node, "padding_mode", "zeros", { zeros: "zeros", border: "edge", reflection } as const),
    cubicCoefficient: -0.75,
  };
}

/** A point of the grid runs from −1 to 1, and names the last axis first. */
function gridSample(call: Call): Tensor {
  const x = wideAt(call, 0);
  const { batch, channels, lengths } = imagesOf(x.shape);
  const sizes = shapeAs(call, 1, [batch, ...lengths.map(() => "length"), lengths.length]).slice(1, -1);
  const points = elementCount(sizes);
  const grid = reshape(wideAt(call, 1), [batch, points, lengths.length]);
  const coordinates = lengths.map((length, axis) => {
    const shifted = reshape(slice(grid, { axis: 2, start: -1 - axis, length: 1 }), [batch, 1, points]).add(1);
    return call.attributes.flag("align_corners")
      ? shifted.mul(0.5).mul(length - 1)
      : shifted.mul(length).sub(1).mul(0.5);
  });
  return reshape(narrowed(call, sample(x, coordinates, samplerOf(call))), [batch, channels, ...sizes]);
}

/** Values for one axis of `shape`, as a view of them along all the others. */
function alongAxis(
  like: Floats,
  shape: readonly number[],
  axis: number,
  valueOf: (at: number) => number,
): Floats {
  checkTable(shape[axis] ?? 0);
  const own = shape.map((length, at) => (at === axis ? length : 1));
  const values = new Float64Array(elementCount(own)).map((_, at) => valueOf(at));
  return broadcastTo(like.runtime.tensor(values, own, { dtype: like.dtype }), shape);
}

function affineGrid(call: Call): Tensor {
  const { batch, lengths } = imagesOf(call.numbers(1));
  shapeAs(call, 0, [batch, lengths.length, lengths.length + 1]);
  const theta = wideAt(call, 0);
  const isAligned = call.attributes.flag("align_corners");
  const homogeneous = ones(call.runtime, lengths, { dtype: theta.dtype });
  const places = lengths.map((length, axis) =>
    alongAxis(theta, lengths, axis, (at) =>
      length === 1 ? -Number(isAligned) : (2 * at + 1 - length) / (isAligned ? length - 1 : length),
    ),
  );
  const points = reshape(stack([...places.reverse(), homogeneous], -1), [
    elementCount(lengths),
    lengths.length + 1,
  ]);
  return reshape(narrowed(call, matmul(points, theta, { transposeB: true })), [
    batch,
    ...lengths,
    lengths.length,
  ]);
}

/** Each axis's coordinates as `[images, 1, taps · positions]`, from offsets of `[images, taps, axes, positions]`. */
function deformed(offsets: Floats, slides: readonly Slide[]): Floats[] {
  const [images = 0, taps = 0, , positions = 0] = offsets.shape;
  return slides.map(({ stride, dilation, before }, axis) => {
    const ofTaps = alongAxis(offsets, tapsOf(slides), axis, (tap) => tap * dilation - before);
    const ofPositions = alongAxis(offsets, positionsOf(slides), axis, (position) => position * stride);
    const regular = add(reshape(ofTaps, [taps, 1, 1]), reshape(ofPositions, [positions]));
    return reshape(add(regular, slice(offsets, { axis: 2, start: axis, length: 1 })), [
      images,
      1,
      taps * positions,
    ]);
  });
}

/** The product of the weights with sampled patches, in the order of a convolution. */
function deformConv(call: Call): Tensor {
  const { batch, channels, lengths } = imagesOf(call.shape(0));
  const [groups = 1, sets = 1] = ["group", "offset_group"].map((name) =>
    positive(name, call.attributes.int(name, 1)),
  );
  const [results = 0, , ...window] = call.shape(1);
  if (channels % groups !== 0 || results % groups !== 0 || channels % sets !== 0)
    throw invalidInput(
      `group and offset_group do not divide the channels of ${formatShape(call.shape(0))} and ${formatShape(call.shape(1))}`,
    );
  const slides = slidesOf(call, lengths, window);
  const [taps, positions] = [elementCount(window), elementCount(positionsOf(slides))];
  shapeAs(call, 1, [results, channels / groups, ...window]);
  shapeAs(call, 2, [batch, sets * taps * lengths.length, ...positionsOf(slides)]);
  if (call.has(3)) shapeAs(call, 3, [results]);
  if (call.has(4)) shapeAs(call, 4, [batch, sets * taps, ...positionsOf(slides)]);

  const coordinates = deformed(
    reshape(wideAt(call, 2), [batch * sets, taps, lengths.length, positions]),
    slides,
  );
  const images = reshape(wideAt(call, 0), [batch * sets, channels / sets, ...lengths]);
  const sampled = sample(images, coordinates, { mode: "linear", padding: "zeros", cubicCoefficient: 0 });
  const patches = call.has(4)
    ? multiply(sampled, reshape(wideAt(call, 4), [batch * sets, 1, taps * positions]))
    : sampled;
  const summed = (channels / groups) * taps;
  const y = matmul(
    reshape(wideAt(call, 1), [groups, results / groups, summed]),
    reshape(patches, [batch, groups, summed, positions]),
    {
      c: call.has(3) ? reshape(wideAt(call, 3), [groups, results / groups, 1]) : undefined,
    },
  );
  return reshape(narrowed(call, y), [batch, results, ...positionsOf(slides)]);
}

export const grids: Operators = {
  GridSample: { run: gridSample, refuse: reading(samplerOf) },
  AffineGrid: { run: affineGrid, known: [1] },
  DeformConv: { run: deformConv },
};
