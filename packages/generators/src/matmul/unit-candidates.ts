// The ways to run a product on matrix units, each with the grants that it needs. Core decides which are allowed.

import { matrixShapeName } from "@samebit/kernel/internal";
import type { ElementType, MatrixShape } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { Target } from "../plan.js";
import { computeUnitsOf, isGpu, splitOnGpu, tilesOf } from "./cost.js";
import { obstacle } from "./legality.js";
import type { MatmulShapeClass } from "./problem.js";
import {
  variantName,
  type Conversion,
  type MatmulCandidate,
  type Size2,
  type UnitsVariant,
} from "./variant.js";

interface Path {
  readonly conversion: Conversion;
  readonly operand: MatrixShape["operand"];
  readonly grants: readonly string[];
  readonly text: string;
}

const ORDER = "accumulation-order";

const rounded = (conversion: Conversion, operand: Path["operand"]): Path => ({
  conversion,
  operand,
  grants: [ORDER, `operand-rounding-${conversion}`],
  text: `f32 as ${conversion}`,
});

const BYTES: Path = { conversion: "bytes", operand: "i8", grants: [], text: "four byte planes" };

/** Fastest first. */
const PATHS: Partial<Record<ElementType, readonly Path[]>> = {
  f32: [rounded("f16", "f16"), rounded("bf16", "bf16"), rounded("bf16x3", "bf16")],
  f16: [{ conversion: "none", operand: "f16", grants: [ORDER], text: "f16" }],
  bf16: [{ conversion: "none", operand: "bf16", grants: [ORDER], text: "bf16" }],
  i8: [{ conversion: "none", operand: "i8", grants: [], text: "i8" }],
  i32: [BYTES],
  u32: [BYTES],
};

/** Subgroups in a workgroup, fragments in a subgroup's block, and fragments in a slice's depth. */
type Arrangement = readonly [subgroups: Size2, fragments: Size2, depth: number, doubleBuffer: boolean];

const LARGE: readonly Arrangement[] = [
  [[2, 4], [4, 2], 2, true],
  [[2, 2], [4, 4], 2, true],
  [[4, 2], [4, 4], 2, false],
  [[2, 2], [4, 4], 1, true],
  [[2, 4], [4, 4], 1, true],
  [[2, 2], [4, 2], 2, true],
];
const MEDIUM: readonly Arrangement[] = [
  [[2, 2], [2, 2], 2, true],
  [[2, 2], [2, 2], 1, false],
];
const SMALL: readonly Arrangement[] = [
  [[2, 2], [1, 1], 2, false],
  [[1, 1], [1, 1], 1, false],
];

function variantsOf(
  path: Path,
  shape: MatrixShape,
  problem: MatmulShapeClass,
  capabilities: Capabilities,
): UnitsVariant[] {
  const subgroupSize = capabilities.subgroupSizes.includes(32) ? 32 : Math.max(...capabilities.subgroupSizes);
  const arrange = ([subgroups, fragments, depth, doubleBuffer]: Arrangement): UnitsVariant => {
    const block: Size2 = [fragments[0] * shape.m, fragments[1] * shape.n];
    const tile: Size2 = [subgroups[0] * block[0], subgroups[1] * block[1]];
    const { conversion } = path;
    const tiling = { tile, block, depth: depth * shape.k, splits: 1, vectorLoads: true };
    return { step: "units", ...tiling, doubleBuffer, shape, subgroupSize, conversion };
  };
  const [large, medium, small] = [LARGE.map(arrange), MEDIUM.map(arrange), SMALL.map(arrange)];
  const hasPlanes = path.conversion === "bf16x3" || path.conversion === "bytes";
  if (!isGpu(capabilities)) return hasPlanes ? small : [...medium.reverse(), ...small];

  const units = computeUnitsOf(capabilities);
  const fills = (variant: UnitsVariant): boolean =>
    !hasPlanes &&
    tilesOf(variant, problem) >= units &&
    variant.tile[0] <= problem.m &&
    variant.tile[1] <= problem.n;
  const rest = [...medium, ...small].flatMap((variant) => [
    ...(tilesOf(variant, problem) < units ? splitOnGpu(variant, problem, capabilities) : []),
    variant,
  ]);
  return [...large.filter(fills), ...rest];
}

export function unitCandidates(problem: MatmulShapeClass, target: Target): MatmulCandidate[] {
  const { capabilities } = target;
  if (capabilities.subgroupSizes.length === 0) return [];
  const volume = ({ m, n, k }: MatrixShape): number => m * n * k;
  return (PATHS[problem.type] ?? []).flatMap((path) =>
    capabilities.matrixShapes
      .filter(({ operand }) => operand === path.operand)
      .sort((left, right) => volume(right) - volume(left))
      .slice(0, 2)
      .flatMap((shape) => variantsOf(path, shape, problem, capabilities))
      .filter((variant) => !obstacle(variant, problem.type, target))
      .map((variant) => ({
        name: variantName(variant),
        grants: path.grants,
        matrixUnits: true,
        lowering: `${path.text} on ${matrixShapeName(variant.shape)}`,
        variant,
      })),
  );
}
