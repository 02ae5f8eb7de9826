// The switches for GEMM experiments. They choose among exact variants, so none can change a result.

import { choice, defineSwitches, flag, integer, pattern, type ValuesOf } from "@samebit/env-registry";
import { familyOf, type GeneratedVariant, type Size2 } from "./variant.js";

const group = "GEMM experiments";
const size = { pattern: /[1-9]\d{0,3}x[1-9]\d{0,3}/u, group };

export const matmulSwitches = defineSwitches({
  module: "@samebit/generators",
  prefix: "SAMEBIT_",
  switches: {
    kernel: choice({
      name: "GEMM_KERNEL",
      choices: ["naive", "tiled", "register"],
      group,
      description: "The kind of kernel that matrix products use.",
    }),
    gemv: flag({ name: "GEMV", group, description: "Forces the matrix–vector kernel on or off." }),
    tile: pattern({
      name: "GEMM_TILE",
      ...size,
      expected: "rows and columns, such as 128x128",
      description: "The outputs of one workgroup.",
    }),
    block: pattern({
      name: "GEMM_BLOCK",
      ...size,
      expected: "rows and columns, such as 8x8",
      description: "The outputs that one invocation holds in registers.",
    }),
    doubleBuffer: flag({
      name: "GEMM_DOUBLE_BUFFER",
      group,
      description: "Forces double buffering on or off.",
    }),
    vectorLoads: flag({
      name: "GEMM_VECTOR_LOADS",
      group,
      description: "Forces vector loads of the operands on, where their layout allows, or off.",
    }),
    sharedVectorLoads: flag({
      name: "GEMM_SHARED_VECTOR_LOADS",
      group,
      description: "Forces vector loads of workgroup memory on or off.",
    }),
    splitK: flag({ name: "GEMM_SPLITK", group, description: "Forces split-K on or off." }),
    splits: integer({
      name: "GEMM_SPLITS",
      min: 2,
      max: 1024,
      default: 4,
      group,
      description: "The partitions of K when split-K is forced on.",
    }),
    gemvPadKb: integer({
      name: "GEMV_PAD_KB",
      min: 0,
      max: 1024,
      group,
      description: "Idle workgroup memory for the matrix–vector kernel, in KiB.",
    }),
  },
});

export type MatmulSwitchValues = Partial<ValuesOf<typeof matmulSwitches>>;

export interface Constraint {
  /** As the user wrote it. */
  readonly setting: string;
  readonly change: (variant: GeneratedVariant) => GeneratedVariant;
  readonly holds: (variant: GeneratedVariant) => boolean;
}

function sizeOf(text: string): Size2 {
  const [rows = 1, columns = 1] = text.split("x").map(Number);
  return [rows, columns];
}

/** In the order in which they are honoured, where not all can be. */
export function constraintsOf(values: MatmulSwitchValues): Constraint[] {
  const { kernel, gemv, tile, block, vectorLoads, splitK, splits = 4, gemvPadKb } = values;
  const rule = (key: keyof MatmulSwitchValues, parts: Partial<Omit<Constraint, "setting">>): Constraint => ({
    setting: `${matmulSwitches.switches[key]?.name ?? key}=${String(values[key])}`,
    change: (variant) => variant,
    holds: () => true,
    ...parts,
  });
  const staging = (key: "doubleBuffer" | "sharedVectorLoads"): Constraint | false => {
    const on = values[key];
    return (
      on !== undefined &&
      rule(key, {
        change: (variant) => (variant.step === "staged" ? { ...variant, [key]: on } : variant),
        holds: ({ step }) => step === "staged" || !on,
      })
    );
  };
  const padded = (variant: GeneratedVariant): GeneratedVariant =>
    familyOf(variant) === "gemv" ? { ...variant, padBytes: (gemvPadKb ?? 0) * 1024 } : variant;

  return [
    gemv !== undefined && rule("gemv", { holds: (variant) => (familyOf(variant) === "gemv") === gemv }),
    kernel !== undefined && rule("kernel", { holds: (variant) => familyOf(variant) === kernel }),
    tile !== undefined && rule("tile", { change: (variant) => ({ ...variant, tile: sizeOf(tile) }) }),
    block !== undefined && rule("block", { change: (variant) => ({ ...variant, block: sizeOf(block) }) }),
    staging("doubleBuffer"),
    staging("sharedVectorLoads"),
    vectorLoads !== undefined && rule("vectorLoads", { change: (variant) => ({ ...variant, vectorLoads }) }),
    splitK !== undefined &&
      rule("splitK", { change: (variant) => ({ ...variant, splits: splitK ? splits : 1 }) }),
    Boolean(gemvPadKb) && rule("gemvPadKb", { change: padded }),
  ].filter((constraint) => constraint !== false);
}
