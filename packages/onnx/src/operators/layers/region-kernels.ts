// How many elements a region's bin has depends on values, so no composition of operations can pool it.

import { defineKernel, launch, zeros, type Expr, type KernelBuilder, type Tensor } from "@samebit/core";
import { elementCount } from "../../values/value.js";
import type { Floats } from "../types.js";
import { wideType } from "./floats.js";

type Wide = ReturnType<typeof wideType>;
type Real = Expr<Wide>;
type Index = Expr<"u32">;

/** One invocation walks a bin, and some drivers stop a loop at 65,535 turns. */
export const MAX_BIN_SAMPLES = 2 ** 15;

/** One axis of one bin. */
interface Extent {
  readonly length: Index;
  readonly start: Real;
  readonly binSize: Real;
  readonly samples: Real;
  readonly bin: Real;
}

interface Bin {
  readonly k: KernelBuilder;
  readonly dtype: Wide;
  readonly rows: Extent;
  readonly columns: Extent;
  readonly load: (row: Index, column: Index) => Real;
}

function forSamples(
  { k }: Bin,
  rows: Index,
  columns: Index,
  body: (row: Index, column: Index) => void,
): void {
  k.for(rows.mul(columns).min(MAX_BIN_SAMPLES), (at) => body(at.div(columns), at.rem(columns)));
}

/** The two elements around a sample, with their weights. A sample up to one element past an edge is moved onto it. */
function neighbours(
  dtype: Wide,
  { length, start, binSize, samples, bin }: Extent,
  sample: Index,
): { taps: [Index, Real][]; isInside: Expr<"bool"> } {
  const at = start.add(bin.mul(binSize)).add(sample.cast(dtype).add(0.5).mul(binSize).div(samples));
  const last = length.sub(1);
  const held = at.max(0).min(last.cast(dtype));
  const [index, fraction] = [held.cast("u32").min(last), held.sub(held.floor())];
  return {
    taps: [
      [index, fraction.neg().add(1)],
      [index.add(1).min(last), fraction],
    ],
    isInside: at.ge(-1).and(at.le(length.cast(dtype))),
  };
}

/** Folds each sample's four weighted elements, and then the samples, both in row-major order. */
function foldSamples(bin: Bin, first: number, join: (a: Real, b: Real) => Real): Real {
  const { k, dtype, rows, columns, load } = bin;
  const result = k.variable(k.constant(dtype, first));
  forSamples(bin, rows.samples.cast("u32"), columns.samples.cast("u32"), (row, column) => {
    const [down, across] = [neighbours(dtype, rows, row), neighbours(dtype, columns, column)];
    const terms = down.taps.flatMap(([y, upright]) =>
      across.taps.map(([x, level]) => upright.mul(level).mul(load(y, x))),
    );
    result.set(join(result.get(), down.isInside.and(across.isInside).select(terms.reduce(join), 0)));
  });
  return result.get();
}

/** The first element that a bin touches, and how many it does. */
function covered(dtype: Wide, { length, start, binSize, bin }: Extent): [Index, Index] {
  const held = (offset: Real): Index => start.add(offset).max(0).min(length.cast(dtype)).cast("u32");
  const [first, end] = [held(bin.mul(binSize).floor()), held(bin.add(1).mul(binSize).neg().floor().neg())];
  return [first, end.max(first).sub(first)];
}

/** Each gives 0 for a bin with no samples. */
const FOLDS = {
  "mean of samples": (bin: Bin): Real =>
    foldSamples(bin, 0, (a, b) => a.add(b)).div(bin.rows.samples.mul(bin.columns.samples).max(1)),
  "greatest term": (bin: Bin): Real =>
    bin.rows.samples
      .mul(bin.columns.samples)
      .gt(0)
      .select(
        foldSamples(bin, -Infinity, (a, b) => a.max(b)),
        0,
      ),
  "greatest element"(bin: Bin): Real {
    const { k, dtype, load } = bin;
    const [[top, rows], [left, columns]] = [covered(dtype, bin.rows), covered(dtype, bin.columns)];
    const result = k.variable(k.constant(dtype, -Infinity));
    forSamples(bin, rows, columns, (row, column) =>
      result.set(result.get().max(load(top.add(row), left.add(column)))),
    );
    return rows.mul(columns).gt(0).select(result.get(), 0);
  },
};

export type Fold = keyof typeof FOLDS;

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the builder infers the parameters' types
function defineRegionKernel(dtype: Wide, fold: Fold) {
  const parameters = {
    ...({
      x: { input: dtype },
      images: { input: "i32" },
      regions: { input: dtype },
      y: { output: dtype },
    } as const),
    ...({ size: "u32", channels: "u32", height: "u32", width: "u32", rows: "u32", columns: "u32" } as const),
  };
  return defineKernel({ name: `regions' ${fold}`, workgroupSize: 64, parameters }, (k, given) => {
    const { x, images, regions, y, size, channels, height, width, rows, columns } = given;
    const at = k.globalId.x;
    k.if(at.lt(size), () => {
      const plane = at.div(rows.mul(columns));
      const region = plane.div(channels);
      const source = images.load(region).cast("u32").mul(channels).add(plane.rem(channels));
      const extent = (axis: number, length: Index, bin: Index): Extent => {
        const field = (place: number): Real => regions.load(region.mul(6).add(2 * place + axis));
        return { length, start: field(0), binSize: field(1), samples: field(2), bin: bin.cast(dtype) };
      };
      const load: Bin["load"] = (row, column) => x.load(source.mul(height).add(row).mul(width).add(column));
      const [down, across] = [
        extent(1, height, at.div(columns).rem(rows)),
        extent(0, width, at.rem(columns)),
      ];
      y.store(at, FOLDS[fold]({ k, dtype, rows: down, columns: across, load }));
    });
  });
}

const kernels = new Map<string, ReturnType<typeof defineRegionKernel>>();

/** `regions` is `[regions, 3, 2]`: each one's start, the size of a bin, and a bin's samples, all as `(x, y)`. */
export function poolRegions(
  x: Floats,
  images: Tensor<"i32">,
  regions: Floats,
  [rows, columns]: readonly [number, number],
  fold: Fold,
): Floats {
  const [dtype, [, channels = 0, height = 0, width = 0]] = [wideType(x.dtype), x.shape];
  const kernel = kernels.get(dtype + fold) ?? defineRegionKernel(dtype, fold);
  kernels.set(dtype + fold, kernel);
  const shape = [images.size, channels, rows, columns];
  const [y, size] = [zeros(x.runtime, shape, { dtype }), elementCount(shape)];
  const tensors = { x: x as Tensor<Wide>, images, regions: regions as Tensor<Wide>, y };
  if (size > 0)
    launch(kernel, { ...tensors, size, channels, height, width, rows, columns }, { invocations: size });
  return y;
}
