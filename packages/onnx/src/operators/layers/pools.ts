import {
  abs,
  argmax,
  averagePool,
  gather,
  max,
  maxPool,
  mean,
  norm,
  ones,
  pow,
  reshape,
} from "@samebit/core";
import { add, arange, multiply, sqrt, square, type Tensor } from "@samebit/core";
import { unsupported } from "../../errors.js";
import { elementCount, onDevice, type TensorValue } from "../../values/value.js";
import type { Call } from "../call.js";
import { reading } from "../choice.js";
import type { Operators } from "../operator.js";
import type { Floats, Numbers } from "../types.js";
import { imagesOf, positive } from "./checks.js";
import { convolveBy } from "./conv.js";
import { floatsAt, narrowed, wideAt } from "./floats.js";
import {
  autoPadOf,
  OUTSIDE,
  patchIndices,
  positionsOf,
  slideOptions,
  slidesOf,
  spanOf,
  tapsOf,
  type Slide,
} from "./window.js";

const poolSlides = (call: Call): Slide[] =>
  slidesOf(call, imagesOf(call.shape(0)).lengths, call.attributes.ints("kernel_shape"));

const standing = (length: number): Slide => ({
  length,
  taps: 1,
  stride: 1,
  dilation: 1,
  before: 0,
  after: 0,
  positions: length,
});

/** Core pools one or two axes. With more, the last two are pooled first, and then each one before them. */
function pooled<T extends Numbers>(
  x: T,
  slides: readonly Slide[],
  pool: (x: T, slides: readonly Slide[]) => T,
): T {
  const [first, ...others] = slides;
  if (!first || others.length < 2) return pool(x, slides);
  const [batch = 0, channels = 0, , ...inner] = x.shape;
  const planes = pooled(reshape(x, [batch, channels * first.length, ...inner]) as T, others, pool);
  const plane = elementCount(positionsOf(others));
  const result = pool(reshape(planes, [batch, channels, first.length, plane]) as T, [first, standing(plane)]);
  return reshape(result, [batch, channels, ...positionsOf(slides)]) as T;
}

/** The padding repeats each window's first element, which never wins a tie that it would not have won anyway. */
function withoutPadding(table: Int32Array<ArrayBuffer>, taps: number): Int32Array<ArrayBuffer> {
  for (let start = 0; start < table.length; start += taps) {
    const window = table.subarray(start, start + taps);
    const first = window.find((index) => index !== OUTSIDE);
    if (first === undefined) throw unsupported("a window of padding alone has no index");
    window.set(window.map((index) => (index === OUTSIDE ? first : index)));
  }
  return table;
}

function columnMajor(index: number, lengths: readonly number[]): number {
  let [rest, place] = [index, 0];
  for (const length of lengths.toReversed())
    [rest, place] = [Math.floor(rest / length), place * length + (rest % length)];
  return place;
}

/** The place in the whole input of each window's first greatest element. */
function maxIndices(call: Call, slides: readonly Slide[]): TensorValue {
  const { runtime, attributes } = call;
  const { batch, channels, lengths } = imagesOf(call.shape(0));
  const [images, size] = [batch * channels, elementCount(lengths)];
  const [positions, taps] = [elementCount(positionsOf(slides)), elementCount(tapsOf(slides))];
  const table = withoutPadding(patchIndices(slides), taps);
  const patches = gather(reshape(call.tensor(0), [images, size]), runtime.tensor(table, [positions, taps]), {
    axis: 1,
    outOfRange: "clamp",
  });
  const entries = add(argmax(patches, 2), multiply(arange(runtime, positions), taps));
  const places = attributes.flag("storage_order") ? table.map((index) => columnMajor(index, lengths)) : table;
  const starts = reshape(multiply(arange(runtime, images), size), [images, 1]);
  const indices = add(gather(runtime.tensor(places), entries, { outOfRange: "clamp" }), starts);
  return onDevice(reshape(indices, [batch, channels, ...positionsOf(slides)]), "i64");
}

function maxPooling(call: Call): [Tensor, TensorValue | undefined] {
  const [slides, ceilMode] = [poolSlides(call), call.attributes.flag("ceil_mode")];
  const y = pooled(call.tensor(0) as Numbers, slides, (x, along) =>
    maxPool(x, tapsOf(along), { ...slideOptions(along), ceilMode }),
  );
  return [y, call.wants(1) ? maxIndices(call, slides) : undefined];
}

function averagePooling(call: Call): Tensor {
  const [ceilMode, countPadding] = [
    call.attributes.flag("ceil_mode"),
    call.attributes.flag("count_include_pad"),
  ];
  const y = pooled(wideAt(call, 0), poolSlides(call), (x, along) =>
    averagePool(x, tapsOf(along), { ...slideOptions(along), ceilMode, countPadding }),
  );
  return narrowed(call, y);
}

const orderOf = ({ attributes }: Call): number => positive("p", attributes.int("p", 2));

/** A convolution with ones adds up each window. Its padding is extended to the end of the last. */
function lpPooling(call: Call): Tensor {
  const [x, p] = [wideAt(call, 0), orderOf(call)];
  const { batch, channels, lengths } = imagesOf(x.shape);
  const slides = poolSlides(call).map((slide) => ({
    ...slide,
    after: Math.max((slide.positions - 1) * slide.stride + spanOf(slide) - slide.length - slide.before, 0),
  }));
  const planes = reshape(x, [batch * channels, 1, ...lengths]);
  const powers = p === 1 ? abs(planes) : p === 2 ? square(planes) : pow(abs(planes), p);
  const weights = ones(call.runtime, [1, 1, ...tapsOf(slides)], { dtype: x.dtype });
  const sums = convolveBy(slides, powers, weights, { groups: 1 }) as Floats;
  const roots = p === 1 ? sums : p === 2 ? sqrt(sums) : pow(sums, 1 / p);
  return reshape(narrowed(call, roots), [batch, channels, ...positionsOf(slides)]);
}

function overImages(call: Call): { axis: number[]; keepDims: true } {
  return { axis: imagesOf(call.shape(0)).lengths.map((_, axis) => axis + 2), keepDims: true };
}

function globalLpPooling(call: Call): Tensor {
  const { batch, channels, lengths } = imagesOf(call.shape(0));
  const lines = reshape(floatsAt(call, 0), [batch, channels, elementCount(lengths)]);
  return reshape(norm(lines, { axis: 2, ord: orderOf(call) }), [batch, channels, ...lengths.map(() => 1)]);
}

const refuse = reading(autoPadOf);

export const pools: Operators = {
  MaxPool: { run: maxPooling, refuse },
  AveragePool: { run: averagePooling, refuse },
  LpPool: { run: lpPooling, refuse },
  GlobalMaxPool: { run: (call) => max(call.tensor(0), overImages(call)) },
  GlobalAveragePool: { run: (call) => mean(floatsAt(call, 0), overImages(call)) },
  GlobalLpPool: { run: globalLpPooling },
};
