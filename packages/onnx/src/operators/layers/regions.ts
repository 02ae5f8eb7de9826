import {
  cast,
  ceil,
  failIf,
  full,
  isFinite,
  maximum,
  minimum,
  prod,
  reshape,
  slice,
  stack,
  trunc,
  where,
} from "@samebit/core";
import type { Tensor } from "@samebit/core";
import { invalidInput, OnnxError } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import type { Call } from "../call.js";
import { choice, reading } from "../choice.js";
import type { Operators } from "../operator.js";
import { indicesOf, type Floats } from "../types.js";
import { positive, shapeAs } from "./checks.js";
import { narrowed, wideAt } from "./floats.js";
import { MAX_BIN_SAMPLES, poolRegions, type Fold } from "./region-kernels.js";

/** Each is `[regions, 2]`, as `(x, y)`. */
interface Regions {
  readonly start: Floats;
  readonly size: Floats;
  readonly samplesOf: (binSize: Floats) => Floats;
}

const pair = (call: Call, like: Floats, x: number, y: number): Floats =>
  call.runtime.tensor(Float64Array.of(x, y), [2], { dtype: like.dtype });

function pool(
  call: Call,
  images: Tensor<"i32">,
  { start, size, samplesOf }: Regions,
  bins: readonly [number, number],
  fold: Fold,
): Tensor {
  const [batch = 0, , ...lengths] = shapeAs(call, 0, ["batch", "channels", "height", "width"]);
  if (lengths.includes(0)) throw invalidInput("its images are empty");
  const { opType } = call.node;
  const binSize = size.div(pair(call, size, bins[1], bins[0]));
  const samples = samplesOf(binSize);
  const finite = failIf(binSize, isFinite(binSize).not(), ([region]) =>
    invalidInput(`region ${String(region)} of ${opType} is not finite`),
  );
  const bounded = failIf(
    samples,
    prod(samples, 1).gt(MAX_BIN_SAMPLES),
    ([region]) =>
      new OnnxError(
        "too-large",
        `a bin of region ${String(region)} of ${opType} is past the limit of ${MAX_BIN_SAMPLES} samples`,
      ),
  );
  const inBatch = failIf(images, images.lt(0).or(images.ge(batch)), ([region]) =>
    invalidInput(`region ${String(region)} of ${opType} names an image outside the batch of ${batch}`),
  );
  return narrowed(
    call,
    poolRegions(wideAt(call, 0), inBatch, stack([start, finite, bounded], 1), bins, fold),
  );
}

/** The two corners of each region, in elements of the images. */
function cornersOf(call: Call, from: number): Floats[] {
  const scaled = slice(wideAt(call, 1), { axis: 1, start: from }).mul(
    call.attributes.float("spatial_scale", 1),
  );
  return [0, 2].map((start) => slice(scaled, { axis: 1, start, length: 2 }));
}

function alignmentOf(node: Call | Node): { fold: Fold; isHalfPixel: boolean } {
  const otherwise = node.opset < 16 ? "output_half_pixel" : "half_pixel";
  return {
    fold: choice<Fold>(node, "mode", "avg", { avg: "mean of samples", max: "greatest term" }),
    isHalfPixel: choice(node, "coordinate_transformation_mode", otherwise, {
      half_pixel: true,
      output_half_pixel: false,
    }),
  };
}

function roiAlign(call: Call): Tensor {
  const { attributes } = call;
  const [count = 0] = shapeAs(call, 1, ["regions", 4]);
  shapeAs(call, 2, [count]);
  const { fold, isHalfPixel } = alignmentOf(call);
  const [start, end] = cornersOf(call, 0).map((corner) => (isHalfPixel ? corner.sub(0.5) : corner)) as [
    Floats,
    Floats,
  ];
  const size = isHalfPixel ? end.sub(start) : maximum(end.sub(start), 1);
  const ratio = attributes.int("sampling_ratio", 0);
  const samplesOf = (binSize: Floats): Floats =>
    ratio > 0
      ? full(call.runtime, binSize.shape, ratio, { dtype: binSize.dtype })
      : maximum(ceil(binSize), 0);
  const bins = ["output_height", "output_width"].map((name) => positive(name, attributes.int(name, 1))) as [
    number,
    number,
  ];
  return pool(call, indicesOf(call, 2), { start, size, samplesOf }, bins, fold);
}

function roundAway(x: Floats): Floats {
  const whole = trunc(x);
  return where(x.sub(whole).abs().ge(0.5), whole.add(x.sign()), whole);
}

function maxRoiPool(call: Call): Tensor {
  const [count = 0] = shapeAs(call, 1, ["regions", 5]);
  const [rows = 0, columns = 0, ...others] = call.attributes.ints("pooled_shape");
  if (others.length > 0 || rows < 1 || columns < 1)
    throw invalidInput("pooled_shape must be a height and a width");
  const [start, end] = cornersOf(call, 1).map(roundAway) as [Floats, Floats];
  const images = cast(reshape(slice(wideAt(call, 1), { axis: 1, end: 1 }), [count]), "i32");
  const [, , height = 0, width = 0] = call.shape(0);
  // A bin that starts within an element touches one more.
  const samplesOf = (binSize: Floats): Floats =>
    minimum(ceil(binSize).add(1), pair(call, binSize, width, height));
  return pool(
    call,
    images,
    { start, size: maximum(end.sub(start).add(1), 1), samplesOf },
    [rows, columns],
    "greatest element",
  );
}

export const regions: Operators = {
  RoiAlign: { run: roiAlign, refuse: reading(alignmentOf) },
  MaxRoiPool: { run: maxRoiPool },
};
