// Plans a convolution as the product of its weights and its images' patches, with a matrix for each group.

import { MATMUL_CHUNK_LENGTH } from "@samebit/plugin-api";
import { elementBytes } from "@samebit/kernel/ir";
import { pick, range } from "../lists.js";
import { exactVariants } from "../matmul/catalogue.js";
import { obstacle } from "../matmul/legality.js";
import { positionsOf, runLengthOf, spacingOf, tapsOf, type Patches } from "../matmul/patches.js";
import { planBox } from "../matmul/planner.js";
import {
  classOf,
  COLUMNS,
  extents,
  productType,
  ROWS,
  storedOperand,
  wordCountOf,
} from "../matmul/problem.js";
import type { Box, Strided } from "../matmul/problem.js";
import { BUSY_SUMS, FEW_ROWS } from "../matmul/serial-memory.js";
import type { GeneratedVariant } from "../matmul/variant.js";
import { denseView, elementCount, type Plan, type Target, type View } from "../plan.js";
import { patchesOf, resultArrays, type WindowRequest } from "./images.js";
import { withCopiedWeights } from "./weights.js";
import { planWindows, windowObstacle } from "./windows.js";

export interface ConvRequest extends WindowRequest {
  /** `[groups, results of each, channels of each × taps]`, with no negative stride. */
  readonly weights: View;
  /** Where the weights really lie, in any shape and with any strides. `weights` is then the view of a dense copy. */
  readonly weightSource?: View | undefined;
  /** The sums go to `[images, positions, channels]`, and there is no epilogue. See `prefersChannelsLast`. */
  readonly channelsLast?: boolean | undefined;
}

/** Turning one result from channels-last takes as long as so many of a lane's multiply-adds. */
const TURN_COST = 48;
/** For a dense copy of the images, for the sums that wait to be turned, and for weights that are held both as a copy and as panels. */
const MOST_EXTRA_BYTES = 2 ** 25;
/** So many of the result's channels share each staged patch. */
const STAGING_ROWS = 256;

/** Patches of single elements that fill a matrix with no gaps or padding. */
function isMatrix(patches: Patches): boolean {
  const staysInside = patches.axes.every(
    ({ window, padding, positions, stride, length }) =>
      window === 1 && padding === 0 && (positions - 1) * stride < length,
  );
  return staysInside && runLengthOf(patches) === positionsOf(patches.axes);
}

/** A column of positions is seen as a row, which vectors can run along. Taps and positions keep their order. */
function withLongRows(request: ConvRequest): ConvRequest {
  const {
    x,
    slides: [vertical, horizontal],
  } = request;
  if (horizontal.window > 1 || horizontal.positions > 1) return request;
  const swapped = (list: readonly number[]): number[] => [0, 1, 3, 2].map((axis) => pick(list, axis));
  return {
    ...request,
    x: { ...x, shape: swapped(x.shape), strides: swapped(x.strides) },
    slides: [horizontal, vertical],
  };
}

/** Patches that are the overlapping rows of one matrix, as the frames of a signal are. */
function isFrames({ x }: ConvRequest, patches: Patches, k: number): boolean {
  const [vertical, { window, stride, dilation, padding, positions, length, step }] = patches.axes;
  const isOneRow = vertical.positions === 1 && vertical.padding === 0 && x.shape[0] === 1;
  const staysInside = padding === 0 && (positions - 1) * stride + window <= length;
  return isOneRow && staysInside && k === window && dilation * step === 1;
}

function boxOf(request: ConvRequest, { capabilities }: Target): Box {
  const { x, slides, weights, epilogue, channelsLast } = request;
  const [groups = 0, members = 0, k = 0] = weights.shape;
  const [group = 0, member = 0, tap = 0] = weights.strides;
  const [images = 0, channels = 0] = x.shape;
  const positions = positionsOf(slides);
  const patches = patchesOf(request, channelsLast ? ROWS : COLUMNS);
  const { imageStep, channelStep } = patches;
  const [groupStep, spacing] = [(channels / groups) * channelStep, spacingOf(patches)];
  const operand = (slot: number, { type, offset }: View, strides: number[], own?: Patches): Box["a"] =>
    storedOperand(
      k > 0
        ? { slot, type, offset, strides, patches: own }
        : { slot, type, offset: 0, strides: strides.map(() => 0) },
    );
  const type = productType(x.type);

  if (channelsLast) {
    const result: Strided = { slot: 2, type, offset: 0, strides: [0, members, groups * members, 1, 0] };
    return {
      sizes: [1, groups, images * positions, members, k],
      a: operand(
        0,
        x,
        [0, groupStep, Math.max(1, spacing), 0, 1],
        isFrames(request, patches, k) ? undefined : patches,
      ),
      b: operand(1, weights, [0, group, 0, member, tap]),
      inputs: [],
      result,
    };
  }
  // A processor stages either kind of operand, and then shares one kernel between them.
  const isInPlace = !capabilities.serialLanes && isMatrix(patches);
  const result = denseView(type, [images, groups * members, positions]);
  return {
    sizes: [images, groups, members, positions, k],
    a: operand(1, weights, [0, group, member, 0, tap]),
    b: isInPlace
      ? operand(0, x, [imageStep, groupStep, 0, spacing, channelStep])
      : operand(0, x, [imageStep, groupStep, 0, Math.max(1, spacing), 1], patches),
    ...resultArrays(result, epilogue, 2, (image, row, position) => [image, members * row, row, position, 0]),
  };
}

/** On a processor the patches are staged, whichever operand they are, and weights on the right are packed. */
function variantOf(box: Box, channelsLast: boolean, target: Target): GeneratedVariant | undefined {
  const shape = classOf(box);
  const stagesColumns = target.capabilities.serialLanes !== undefined && !channelsLast;
  // The kernels for few rows read their columns in place.
  const m = stagesColumns ? Math.max(shape.m, 2 * FEW_ROWS) : shape.m;
  const legal = exactVariants({ ...shape, m }, target).suited.filter(
    (variant) => !obstacle(variant, shape.type, target),
  );
  const serial = legal
    .filter((variant) => variant.step === "serial")
    .filter(({ reads }) => reads === (channelsLast ? "packed" : "staged"));
  // Positions seldom fill the last block, so the narrowest wastes least.
  const [best] = channelsLast ? serial : serial.toSorted((left, right) => left.block[1] - right.block[1]);
  if (!best) return legal.find(({ step }) => step !== "serial");
  const [rows] = best.block;
  if (channelsLast) return best;
  // A block's results lie in as many planes as it has rows, which are too many streams for the processor to foresee.
  const prefetches = target.capabilities.prefetches === true;
  return { ...best, prefetches, tile: [Math.ceil(STAGING_ROWS / rows) * rows, best.tile[1]] };
}

function isDepthwise(request: ConvRequest, target: Target): boolean {
  const [, members = 0, k = 0] = request.weights.shape;
  const isOneChunk = k === tapsOf(request.slides) && k <= MATMUL_CHUNK_LENGTH;
  return isOneChunk && members <= FEW_ROWS && !windowObstacle(request, target);
}

/**
 * A processor's vectors run along the result's last axis. Small images fill few of their lanes, so their sums are
 * faster made with the channels last, and turned afterwards.
 */
export function prefersChannelsLast(given: ConvRequest, target: Target): boolean {
  const request = withLongRows(given);
  if (isDepthwise(request, target)) return false;
  const [first = Infinity, last = Infinity] = [false, true].map((channelsLast) => {
    const box = boxOf({ ...request, channelsLast }, target);
    const variant = variantOf(box, channelsLast, target);
    if (variant?.step !== "serial") return undefined;
    const { batches, m, n, k } = extents(box);
    const width = !channelsLast && variant.block[0] >= BUSY_SUMS ? variant.lanes : variant.block[1];
    const work = batches * Math.max(m, FEW_ROWS) * Math.ceil(n / width) * width * k;
    if (!channelsLast) return work;
    const results = batches * m * n;
    const copied = request.weightSource ? batches * n * k : 0;
    return (results + copied) * elementBytes[box.result.type] > MOST_EXTRA_BYTES
      ? undefined
      : work + results * TURN_COST;
  });
  return Number.isFinite(first) && last < first;
}

/** A processor gathers a strided row element by element, and does so for each tap. A dense copy does it once. */
export function prefersDenseImages(request: ConvRequest, { capabilities }: Target): boolean {
  const { x, slides } = withLongRows(request);
  const usesOfElement = slides.reduce((uses, { window, stride }) => (uses * window) / stride, 1);
  return (
    capabilities.serialLanes !== undefined &&
    pick(x.shape, 3) > 1 &&
    pick(x.strides, 3) > 1 &&
    usesOfElement >= 2 &&
    elementCount(x.shape) * elementBytes[x.type] <= MOST_EXTRA_BYTES
  );
}

function planOverMatrices(request: ConvRequest, target: Target): Plan {
  const { weights, epilogue, channelsLast = false } = request;
  if (!channelsLast && isDepthwise(request, target))
    return planWindows({ ...request, fold: "weighted", weights }, target);
  const box = boxOf(request, target);
  const variant = variantOf(box, channelsLast, target);
  const program = epilogue?.program;
  const plan =
    variant && planBox(box, program && { program, words: range(wordCountOf(program)) }, target, variant);
  if (!plan) throw new RangeError(`No kernel can convolve ${pick(box.a.arrays, 0).type} on this device`);
  return plan;
}

/** The result has elements. Without an epilogue, it has the type of the sums. */
export function planConv(request: ConvRequest, target: Target): Plan {
  const { weightSource, epilogue } = request;
  const plan = planOverMatrices(withLongRows(request), target);
  const operandCount = 2 + (epilogue ? epilogue.inputs.length + epilogue.program.outputs.length : 1);
  return weightSource ? withCopiedWeights(plan, weightSource, operandCount, target.capabilities) : plan;
}
