// The tiles of attention's two products. They depend on the number of rows, and never on the number of keys, so a
// cache that grows compiles nothing.

import type { FloatType, Lanes } from "@samebit/kernel/ir";
import { isGpu, lineOfInvocations } from "../matmul/cost.js";
import { squareLanes } from "../matmul/kernels/transpose.js";
import { emulatesFma, obstacle } from "../matmul/legality.js";
import { FEW_ROWS } from "../matmul/serial-memory.js";
import type { DirectVariant, SerialVariant, Size2, StagedVariant } from "../matmul/variant.js";
import type { Target } from "../plan.js";

export type ProductVariant = DirectVariant | StagedVariant | SerialVariant;

export interface ProductVariants {
  readonly scores: ProductVariant;
  readonly values: ProductVariant;
}

const PLAIN = { splits: 1, vectorLoads: true } as const;

/** The lanes of the kernels that give a workgroup to one core, where those suit the device. */
export function serialLanesOf(type: FloatType, target: Target): Lanes | undefined {
  const { serialLanes } = target.capabilities;
  if (!serialLanes || emulatesFma(type, target) || target.arithmetic.maxLoopIterations !== undefined)
    return undefined;
  return Math.max(1, type === "f64" ? serialLanes / 2 : serialLanes) as Lanes;
}

function serialVariants(rows: number, lanes: Lanes): ProductVariants {
  const few = Math.min(rows, FEW_ROWS);
  const serial = { ...PLAIN, step: "serial", depth: 1, prefetches: false } as const;
  const streams = squareLanes(lanes);
  const columns = lanes * (few * 4 <= Math.max(8, lanes) ? 4 : 2);
  return {
    scores: {
      ...serial,
      reads: "dots",
      lanes: streams,
      tile: [few, 256],
      block: [few, streams * (few === 1 ? 2 : 1)],
      strip: 256,
    },
    values: { ...serial, reads: "blocks", lanes, tile: [few, 128], block: [few, columns], strip: 128 },
  };
}

function parallelVariant(rows: number, type: FloatType, target: Target): ProductVariant {
  const { capabilities } = target;
  const staged = (tile: Size2, block: Size2, depth: number): StagedVariant => ({
    ...PLAIN,
    step: "staged",
    tile,
    block,
    depth,
    doubleBuffer: false,
    sharedVectorLoads: true,
    // Any other device is slow to compile long code.
    unroll: isGpu(capabilities) && !emulatesFma(type, target) ? depth : 1,
  });
  const few = [staged([FEW_ROWS, 64], [1, 1], 32), staged([FEW_ROWS, 16], [1, 1], 16)];
  const many = [staged([64, 64], [4, 4], 16), staged([32, 32], [4, 4], 8)];
  const fitting = (rows <= 4 * FEW_ROWS ? few : many).find((variant) => !obstacle(variant, type, target));
  return (
    fitting ?? {
      ...PLAIN,
      step: "direct",
      tile: [1, lineOfInvocations(capabilities)],
      block: [1, 1],
      depth: 1,
    }
  );
}

export function productVariants(rows: number, type: FloatType, target: Target): ProductVariants {
  const lanes = serialLanesOf(type, target);
  const serial = lanes && serialVariants(rows, lanes);
  if (serial && ![serial.scores, serial.values].some((variant) => obstacle(variant, type, target)))
    return serial;
  const variant = parallelVariant(rows, type, target);
  return { scores: variant, values: variant };
}
