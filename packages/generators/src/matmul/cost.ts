// How well a variant fills a device, by reasoning alone. It orders the candidates until a tuner has timed them.

import { MATMUL_CHUNK_LENGTH, type Capabilities } from "@samebit/plugin-api";
import { powerOfTwoAbove, type MatmulShapeClass } from "./problem.js";
import { invocationsOf, type GeneratedVariant } from "./variant.js";

type Sizes = Pick<MatmulShapeClass, "type" | "batches" | "m" | "n" | "k">;

/** The invocations that keep a compute unit busy. */
const FULL_UNIT = 1024;

/** The time of a launch, in the units of `estimate`. */
const GPU_LAUNCH = 800_000;

export const isGpu = ({ kind }: Capabilities): boolean =>
  kind === "discrete-gpu" || kind === "integrated-gpu";

/** The guesses are high: too many only make tiles a little small, and too few leave a device idle. */
export function computeUnitsOf({ computeUnits, kind }: Capabilities): number {
  return computeUnits ?? { "discrete-gpu": 128, "integrated-gpu": 16, cpu: 4, software: 4 }[kind];
}

/** The size of a workgroup that needs no particular one. */
export function lineOfInvocations({ limits }: Capabilities): number {
  return 2 ** Math.floor(Math.log2(Math.min(64, limits.maxWorkgroupInvocations, limits.maxWorkgroupSize[0])));
}

export function tilesOf({ tile }: GeneratedVariant, { batches, m, n }: Sizes): number {
  return batches * Math.ceil(m / tile[0]) * Math.ceil(n / tile[1]);
}

/** The variant with K split until there are about `wanted` workgroups, or nothing where it has enough. */
export function splitUntil<V extends GeneratedVariant>(
  wanted: number,
  variant: V,
  shape: MatmulShapeClass,
): V[] {
  const splits = Math.min(shape.k / MATMUL_CHUNK_LENGTH, powerOfTwoAbove(wanted / tilesOf(variant, shape)));
  return splits > 1 ? [{ ...variant, splits }] : [];
}

/** Every chunk's sum is stored however few the partitions are, so a GPU that splits at all splits finely. */
export function splitOnGpu<V extends GeneratedVariant>(
  variant: V,
  shape: MatmulShapeClass,
  capabilities: Capabilities,
): V[] {
  const full = (computeUnitsOf(capabilities) * FULL_UNIT) / invocationsOf(variant);
  return tilesOf(variant, shape) < full ? splitUntil(8 * full, variant, shape) : [];
}

/**
 * A rough time on a GPU, counted in the time of one lane's `fma`, with 128 lanes to a compute unit. It only
 * has to rank the tiles: large ones reuse more, and small or split ones fill the device.
 */
function estimate(variant: GeneratedVariant, sizes: Sizes, capabilities: Capabilities): number {
  const { tile, block, depth, splits } = variant;
  const [sharedRead, globalRead, latency, stalled] = [3, 24, 80_000, 64];
  const units = computeUnitsOf(capabilities);
  const invocations = invocationsOf(variant);
  const accumulators = block[0] * block[1] * (sizes.type === "f64" ? 2 : 1);
  // Past these, some GPUs of the kind spill registers. Only a measurement may choose such a block.
  const risk = accumulators > (capabilities.kind === "discrete-gpu" ? 64 : 32) ? 2 : 1;
  const read = variant.step === "direct" ? globalRead / 2 : sharedRead;
  const perInvocation = block[0] * block[1] + read * (block[0] + block[1]);
  const work = risk * perInvocation * invocations + globalRead * (tile[0] + tile[1]);
  const chunks = Math.ceil(sizes.k / MATMUL_CHUNK_LENGTH);
  const rounds = Math.ceil((tilesOf(variant, sizes) * Math.min(splits, chunks)) / units);
  // While some invocations wait, others must be there to run.
  const busy = rounds * work * (1 + stalled / Math.min(rounds * invocations, FULL_UNIT / 2));
  const alone = Math.max(latency / depth, 128 * perInvocation);
  const steps = Math.max(Math.min(sizes.k, Math.ceil(chunks / splits) * MATMUL_CHUNK_LENGTH), depth);
  const planes = sizes.batches * sizes.m * sizes.n * chunks;
  return steps * Math.max(busy, alone) + (splits > 1 ? GPU_LAUNCH + (4 * globalRead * planes) / units : 0);
}

/** A class holds every size above half its own, so a variant is judged at several. */
const CLASS_SAMPLES = [1, 7 / 8, 5 / 8];

/** Fastest first, on a GPU. One of the `others` costs a compilation, so it must save at least the time of a launch. */
export function byEstimate(
  { common, others }: Readonly<Record<"common" | "others", readonly GeneratedVariant[]>>,
  shape: MatmulShapeClass,
  capabilities: Capabilities,
): GeneratedVariant[] {
  const samples = CLASS_SAMPLES.map((part) => ({
    ...shape,
    m: shape.m * part,
    n: shape.n * part,
    k: shape.k * part,
  }));
  const score = (variant: GeneratedVariant): number => {
    const handicap = common.includes(variant) ? 0 : GPU_LAUNCH;
    return samples.reduce(
      (product, sizes) => product * (estimate(variant, sizes, capabilities) + handicap),
      1,
    );
  };
  return [...common, ...others]
    .map((variant) => ({ variant, time: score(variant) }))
    .sort((left, right) => left.time - right.time)
    .map(({ variant }) => variant);
}
