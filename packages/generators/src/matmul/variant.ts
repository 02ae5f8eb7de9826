// The ways to compute a product, as plain JSON. Without matrix units or a grant, all give the same bits.

import type { Lanes, MatrixShape } from "@samebit/kernel/ir";
import type { ByteType } from "./arrays.js";

/** Tuning results are keyed by it. Raise it when a name comes to mean a different kernel. */
export const MATMUL_GENERATOR_VERSION = 3;

export type Size2 = readonly [rows: number, columns: number];

interface Tiling {
  /** The outputs of one workgroup. */
  readonly tile: Size2;
  /** The outputs that one invocation holds in registers; on matrix units, one subgroup. */
  readonly block: Size2;
  /** Steps along K that are fetched together. */
  readonly depth: number;
  /** Workgroups that share the chunks of one tile. */
  readonly splits: number;
  /** Operands are read as vectors wherever their layout allows. */
  readonly vectorLoads: boolean;
  /** Set where the operands are words of bytes, to the type of A's. */
  readonly bytes?: ByteType | undefined;
  /** Idle workgroup memory, which lowers occupancy. */
  readonly padBytes?: number | undefined;
}

/** Each invocation reads its operands straight from their buffers. */
export interface DirectVariant extends Tiling {
  readonly step: "direct";
}

/** The workgroup copies slices of both operands into shared memory. */
export interface StagedVariant extends Tiling {
  readonly step: "staged";
  readonly doubleBuffer: boolean;
  readonly sharedVectorLoads: boolean;
  /** Steps along K in the body of the innermost loop. */
  readonly unroll: number;
}

/** A workgroup of one walks its tile block by block, on a processor core. */
export interface SerialVariant extends Tiling {
  readonly step: "serial";
  readonly lanes: Lanes;
  /**
   * How B is read:
   * - `packed`: from panels that an earlier launch made.
   * - `staged`: from panels that the workgroup makes, a strip at a time.
   * - `blocks`: in place, block by block.
   * - `sweep`: in place, row by row.
   * - `dots`: in place, column by column.
   */
  readonly reads: "packed" | "staged" | "blocks" | "sweep" | "dots";
  /** The columns that all the tile's rows meet before the next ones. */
  readonly strip: number;
  /** It asks for B, and the totals, before it needs them. */
  readonly prefetches: boolean;
  /**
   * - `as-f32`, for i8: a chunk sums to at most 2²³, so f32 holds every step, and has a multiply-add instruction.
   * - `unfused`, for f16: a product is exact in f32, so only the sum rounds.
   */
  readonly shortcut?: "as-f32" | "unfused" | undefined;
}

/** Most blocks share panels of two vectors, so weights are packed once for any number of rows. */
export const panelOf = ({ block, lanes }: SerialVariant): number =>
  block[1] % (2 * lanes) === 0 ? 2 * lanes : block[1];

/** How an element becomes operands of a matrix unit. */
export type Conversion = "none" | "f16" | "bf16" | "bf16x3" | "bytes";

export interface UnitsVariant extends Tiling {
  readonly step: "units";
  readonly doubleBuffer: boolean;
  readonly shape: MatrixShape;
  readonly subgroupSize: number;
  readonly conversion: Conversion;
}

export interface RegisteredVariant {
  readonly step: "registered";
  readonly kernel: string;
}

export type GeneratedVariant = DirectVariant | StagedVariant | SerialVariant | UnitsVariant;
export type Variant = GeneratedVariant | RegisteredVariant;

export interface MatmulCandidate {
  /** Stable within a generator version, and without spaces. */
  readonly name: string;
  /** The grants that it needs. With none, it gives the reference bits. */
  readonly grants: readonly string[];
  readonly matrixUnits: boolean;
  /** How it uses the matrix units, for explanations. */
  readonly lowering?: string | undefined;
  readonly variant: Variant;
}

export type Family = "naive" | "tiled" | "register" | "gemv" | "units" | "registered";

export function familyOf(variant: Variant): Family {
  if (variant.step === "units" || variant.step === "registered") return variant.step;
  if (variant.tile[0] === 1) return "gemv";
  if (variant.block[0] * variant.block[1] > 1) return "register";
  return variant.step === "staged" ? "tiled" : "naive";
}

export function invocationsOf(variant: GeneratedVariant): number {
  if (variant.step === "serial") return 1;
  const { tile, block } = variant;
  const blocks = (tile[0] / block[0]) * (tile[1] / block[1]);
  return variant.step === "units" ? blocks * variant.subgroupSize : blocks;
}

function traits(variant: GeneratedVariant): (string | false)[] {
  switch (variant.step) {
    case "direct":
      return [];
    case "staged":
      return [`u${variant.unroll}`, variant.doubleBuffer && "double", variant.sharedVectorLoads && "shvec"];
    case "serial":
      return [`l${variant.lanes}`, variant.reads];
    case "units": {
      const { shape, conversion, subgroupSize, doubleBuffer } = variant;
      const converts = conversion !== "none" && `as-${conversion}`;
      return [`${shape.m}x${shape.n}x${shape.k}`, `sg${subgroupSize}`, converts, doubleBuffer && "double"];
    }
  }
}

export function variantName(variant: Variant): string {
  if (variant.step === "registered") return `registered-${variant.kernel}`;
  const { step, tile, block, depth, splits, vectorLoads, padBytes } = variant;
  const words = [
    ...new Set([familyOf(variant), step]),
    `${tile.join("x")}x${depth}`,
    `b${block.join("x")}`,
    ...traits(variant),
    variant.bytes && "bytes",
    vectorLoads && "vec",
    splits > 1 && `split${splits}`,
    Boolean(padBytes) && `pad${String(padBytes)}`,
  ];
  return words.filter(Boolean).join("-");
}
