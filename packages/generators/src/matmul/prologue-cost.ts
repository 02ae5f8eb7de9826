// Whether computing an operand in a product's loads is faster than storing it first. Costs are counted in the time of
// one lane's `fma`.

import type { Target } from "../plan.js";
import { needsPanels } from "./access.js";
import { isGpu } from "./cost.js";
import { extents, variesAlong, ROWS, type Box } from "./problem.js";
import { summaryOf } from "./program-summary.js";
import { mayLoseSubnormals, subnormalHandling } from "./subnormals.js";
import type { GeneratedVariant } from "./variant.js";

type Name = "a" | "b";

/** Storing one element, and loading it again. */
const STORE_COST = 80;
/** One launch, over all the device's lanes. */
const LAUNCH_COST = { gpu: 2 ** 26, other: 2 ** 22 };
/** A float operation that tests for subnormals. */
const GUARD_COST = 24;
/** A share of the product's own work that is too small to measure. */
const NEGLIGIBLE = 1 / 64;

export function isPacked(box: Box, name: Name, variant: GeneratedVariant): boolean {
  return variant.step === "serial" && variant.reads === "packed" && (name === "b" || needsPanels(box.a));
}

/** How often the product's kernel, or the one that packs for it, loads each element of an operand. */
function loadsOf(box: Box, name: Name, variant: GeneratedVariant): number {
  if (isPacked(box, name, variant)) return 1;
  const { m, n } = extents(box);
  const byTile = variant.step === "staged" || (variant.step === "serial" && name === "a");
  const [rows, columns] = byTile ? variant.tile : variant.block;
  const repeats = box.sizes.slice(0, ROWS).filter((_, axis) => !variesAlong(box[name], axis));
  return repeats.reduce((count, size) => count * size, Math.ceil(name === "a" ? n / columns : m / rows));
}

/** Why the operand is too costly to compute again wherever the variant loads it, if it is. */
export function recomputationObstacle(
  box: Box,
  name: Name,
  variant: GeneratedVariant,
  target: Target,
): string | undefined {
  const { prologue, type } = box[name];
  if (!prologue) return undefined;
  const { instructions, floatOperations } = summaryOf(prologue.program);
  const guards = mayLoseSubnormals(type === "f64" ? type : "f32", target) ? floatOperations : 0;
  const cost = instructions + guards * GUARD_COST;
  const { batches, m, n, k } = extents(box);
  const loads = loadsOf(box, name, variant);
  const times = loads + Number(subnormalHandling(variant, type, target) === "repaired");
  const elements = box.sizes
    .slice(0, ROWS)
    .reduce(
      (count, size, axis) => count * (variesAlong(box[name], axis) ? size : 1),
      k * (name === "a" ? m : n),
    );
  const launch = LAUNCH_COST[isGpu(target.capabilities) ? "gpu" : "other"];
  const saved = launch + elements * STORE_COST + batches * m * n * k * NEGLIGIBLE;
  if ((times - 1) * elements * cost <= saved) return undefined;
  return `each element of ${name} would be computed ${times} times, which costs more than storing it`;
}

export function registeredIsFaster(box: Box): boolean {
  const { batches, m, n, k } = extents(box);
  return batches * m * n * k > 2 ** 16 && !(m <= 4 && box.b.prologue);
}
