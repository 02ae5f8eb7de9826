// The exact variants worth trying on each kind of device, best guess first. Legality is checked afterwards.

import { MATMUL_CHUNK_LENGTH, type Capabilities } from "@samebit/plugin-api";
import type { Target } from "../plan.js";
import { byEstimate, computeUnitsOf, isGpu, lineOfInvocations, splitOnGpu, splitUntil } from "./cost.js";
import { emulatesFma } from "./legality.js";
import { isBatchOfRows, productType, type MatmulShapeClass } from "./problem.js";
import { serialVariants } from "./serial-variants.js";
import type { DirectVariant, GeneratedVariant, Size2, StagedVariant } from "./variant.js";

const direct = (tile: Size2, block: Size2, depth: number): DirectVariant => ({
  step: "direct",
  tile,
  block,
  depth,
  splits: 1,
  vectorLoads: true,
});

const staged = (
  tile: Size2,
  block: Size2,
  depth: number,
  rest: Partial<StagedVariant> = {},
): StagedVariant => ({
  ...direct(tile, block, depth),
  step: "staged",
  doubleBuffer: true,
  sharedVectorLoads: true,
  unroll: depth,
  ...rest,
});

const SINGLE = { doubleBuffer: false };
const ROLLED = { doubleBuffer: false, unroll: 1 };

/** It runs on every device. */
function naive(capabilities: Capabilities): DirectVariant {
  const invocations = lineOfInvocations(capabilities);
  const rows = Math.min(invocations, invocations >= 16 ? 8 : 2);
  return direct([Math.max(rows, 2), Math.max(invocations / rows, 1)], [invocations > 1 ? 1 : 2, 1], 1);
}

/** A large, a middling and a small tile. Most products share their kernels, so a new size seldom compiles. */
const COMMON_GPU_TILES: readonly GeneratedVariant[] = [
  staged([128, 128], [8, 8], 8),
  staged([64, 64], [4, 4], 16),
  staged([16, 32], [2, 2], 64),
];

const OTHER_GPU_TILES: readonly GeneratedVariant[] = [
  staged([128, 128], [8, 8], 16),
  staged([128, 128], [8, 8], 16, SINGLE),
  staged([128, 128], [16, 8], 8),
  staged([256, 128], [16, 8], 8),
  staged([128, 256], [8, 16], 8),
  staged([128, 64], [8, 8], 8),
  staged([128, 64], [8, 8], 16),
  staged([64, 128], [8, 8], 8),
  staged([128, 64], [8, 4], 16),
  staged([64, 64], [8, 4], 16),
  staged([64, 64], [8, 4], 16, SINGLE),
  staged([32, 64], [4, 4], 32),
  staged([64, 32], [4, 4], 32),
  staged([32, 32], [2, 4], 32),
  staged([32, 32], [4, 4], 16, SINGLE),
  staged([16, 16], [1, 1], 16),
  staged([8, 8], [1, 1], 8),
  // Few rows.
  staged([32, 128], [8, 4], 16),
  staged([16, 128], [4, 4], 16),
  staged([16, 64], [2, 4], 32),
  staged([8, 64], [4, 1], 32, SINGLE),
  staged([4, 64], [4, 1], 32, SINGLE),
  // Few columns.
  staged([128, 32], [8, 4], 16),
  staged([128, 16], [4, 4], 16),
  staged([64, 16], [4, 2], 32),
  staged([64, 8], [1, 4], 32, SINGLE),
  staged([64, 4], [1, 4], 32, SINGLE),
  direct([8, 8], [1, 1], 4),
];

function gpuMatrices(shape: MatmulShapeClass, capabilities: Capabilities): GeneratedVariant[] {
  const withSplits = (tiles: readonly GeneratedVariant[]): GeneratedVariant[] =>
    tiles.flatMap((variant) => [variant, ...splitOnGpu(variant, shape, capabilities)]);
  return byEstimate(
    { common: withSplits(COMMON_GPU_TILES), others: withSplits(OTHER_GPU_TILES) },
    shape,
    capabilities,
  );
}

/** Each output's chunk is one serial sum, so bandwidth comes from splitting K and from many loads in flight. */
function gpuVectors(shape: MatmulShapeClass, capabilities: Capabilities): GeneratedVariant[] {
  const wide = [direct([1, 256], [1, 4], 16), direct([1, 128], [1, 4], 8)];
  const deep = [direct([1, 64], [1, 1], 32), direct([1, 128], [1, 1], 16)];
  const turning = [staged([1, 64], [1, 1], 32, SINGLE), staged([1, 128], [1, 1], 32, SINGLE)];
  const isNarrow = productType(shape.type) !== shape.type;
  // A word of codes holds many steps of one column, so each invocation follows a column of its own.
  const variants = shape.isQuantised
    ? deep
    : shape.transposeB
      ? [...turning, ...deep]
      : isNarrow
        ? [...wide, ...deep]
        : [...deep, ...wide];
  // Where K is a cache's length, it is split from the first token on, as it will be later.
  const grows = isBatchOfRows(shape) && shape.n > 1 && !shape.transposeB;
  const longer = grows ? { ...shape, k: Math.max(shape.k, 2 * MATMUL_CHUNK_LENGTH) } : shape;
  return variants.flatMap((variant) => [...splitOnGpu(variant, longer, capabilities), variant]);
}

/**
 * A software driver compiles slowly and loads lane by lane. The first block needs one kernel for all layouts,
 * and its lanes share each element of A; on lavapipe it measured twice as fast as any staged one.
 */
const SOFTWARE_TILES: readonly GeneratedVariant[] = [
  { ...direct([16, 64], [16, 2], 1), vectorLoads: false },
  direct([32, 32], [4, 4], 1),
  staged([32, 32], [4, 4], 8, ROLLED),
  staged([8, 8], [1, 1], 8, ROLLED),
];

/** Where `fma` is emulated, each one in the code is hundreds of instructions. */
const COMPACT_TILES: readonly GeneratedVariant[] = [
  staged([8, 8], [1, 1], 8, ROLLED),
  staged([16, 16], [2, 2], 8, ROLLED),
];

export interface Catalogue {
  readonly suited: readonly GeneratedVariant[];
  /** Those that only a switch asks for. */
  readonly others: readonly GeneratedVariant[];
}

export function exactVariants(shape: MatmulShapeClass, target: Target): Catalogue {
  const { capabilities, arithmetic } = target;
  const isCompact = emulatesFma(shape.type, target);
  const isTuned = isGpu(capabilities) && !isCompact;
  const last = naive(capabilities);
  const line = direct([1, lineOfInvocations(capabilities)], [1, 1], 1);
  const vectors = isTuned ? [...gpuVectors(shape, capabilities), line] : [line];
  const matrices = isTuned
    ? [...gpuMatrices(shape, capabilities), last]
    : isCompact
      ? [last, ...COMPACT_TILES]
      : [...SOFTWARE_TILES, last];

  const { serialLanes } = capabilities;
  if (serialLanes && arithmetic.maxLoopIterations === undefined) {
    // Only panels put the codes of neighbouring columns into one vector.
    const serial = serialVariants(shape, target, serialLanes).filter(
      ({ reads }) => !shape.isQuantised || reads === "packed",
    );
    const wanted = computeUnitsOf(capabilities);
    const isLong = shape.k >= 16 * MATMUL_CHUNK_LENGTH && shape.m * shape.n <= 4096;
    const split = isLong ? serial.slice(0, 1).flatMap((variant) => splitUntil(wanted, variant, shape)) : [];
    return { suited: [...split, ...serial, last], others: [...matrices, ...vectors] };
  }
  return shape.m === 1
    ? { suited: [...vectors, last], others: matrices }
    : { suited: matrices, others: vectors };
}
