// Whether computing an operand in a product's loads is faster than storing it first. Costs are counted in one lane's
// simple instructions. Those of a GPU are reasoned, and the others were fitted to lavapipe and PoCL.

import { isNarrow } from "@samebit/kernel/ir";
import { elementCount, type Target } from "../plan.js";
import { joinsBytes } from "./bytes.js";
import { isGpu } from "./cost.js";
import { along, extents, INNER, isBatchOfRows, mainArray, ROWS } from "./problem.js";
import { variesAlong, type Box, type Operand } from "./problem.js";
import { summaryOf } from "./program-summary.js";
import { stagingOf } from "./serial-memory.js";
import { mayLoseSubnormals, subnormalHandling } from "./subnormals.js";
import type { GeneratedVariant } from "./variant.js";

export type OperandName = "a" | "b";

interface Costs {
  /** Over all the device's lanes. */
  readonly launch: number;
  /** Each load of an element after the first. */
  readonly load: number;
  readonly widening: number;
  /** What can be added to each `fma` without showing in the time: for one row, and for more. */
  readonly idle: readonly [number, number];
}

const COSTS = {
  gpu: { launch: 2 ** 26, load: 24, widening: 0, idle: [8, 1 / 64] },
  serial: { launch: 2 ** 19, load: 2, widening: 1, idle: [1, 1 / 64] },
  software: { launch: 2 ** 21, load: 14, widening: 8, idle: [8, 1 / 2] },
} as const satisfies Record<string, Costs>;

/** Storing one element, and loading it again. */
const STORE_COST = 80;
/** A float operation's test for subnormals. */
const GUARD_COST = 24;
/** The N and K that a batch of rows is judged at. An answer that changed with them would compile new kernels. */
const CACHE_LENGTH = 1024;

/** Arguments change from call to call, and so may the grants that float arithmetic is compiled under. */
export function dependsOnOneArray(operand: Operand): boolean {
  const { arrays, prologue } = operand;
  if (operand.quantised) return false;
  if (!prologue || joinsBytes(operand)) return true;
  return (
    arrays.length === 1 && prologue.words.length === 0 && summaryOf(prologue.program).floatOperations === 0
  );
}

/** Panels of an operand that is only widened hold its narrow input, and the product's kernel widens that. */
export function packsInput(operand: Operand): boolean {
  return dependsOnOneArray(operand) && !joinsBytes(operand) && isNarrow(mainArray(operand).type);
}

/** Whether the operand is computed as it is packed, and so only once. */
export function isPacked(box: Box, name: OperandName, variant: GeneratedVariant): boolean {
  return variant.step === "serial" && variant.reads === "packed" && name === "b" && !packsInput(box.b);
}

function elementCost(
  { arrays, prologue, type }: Operand,
  isRepaired: boolean,
  costs: Costs,
  target: Target,
): number {
  if (!prologue) return 0;
  const { instructions, floatOperations, scannableOperations } = summaryOf(prologue.program);
  const flushes = mayLoseSubnormals(type === "f64" ? type : "f32", { ...target, subnormals: "exact" });
  const guards = flushes ? floatOperations - (isRepaired ? scannableOperations : 0) : 0;
  const loaded = arrays.filter(({ strides }) => along(strides, INNER) > 0);
  const widened = isNarrow(type) ? [] : loaded.filter((array) => isNarrow(array.type));
  return (
    instructions +
    guards * GUARD_COST +
    Math.max(loaded.length - 1, 0) * costs.load +
    widened.length * costs.widening
  );
}

function computesOncePerTile(
  box: Box,
  name: OperandName,
  variant: GeneratedVariant,
  target: Target,
): boolean {
  if (variant.step !== "serial") return variant.step === "staged";
  const { rowsOfA, stripOfB } = stagingOf(variant, box, target.capabilities);
  return name === "b" ? stripOfB : rowsOfA > 0 || variant.reads === "sweep" || variant.reads === "dots";
}

/** Why the operand is too costly to compute again wherever the variant loads it, if it is. */
export function recomputationObstacle(
  box: Box,
  name: OperandName,
  variant: GeneratedVariant,
  target: Target,
): string | undefined {
  const { capabilities } = target;
  const operand = box[name];
  const own = extents(box);
  const { batches, m, n, k } = isBatchOfRows(own) ? { ...own, n: CACHE_LENGTH, k: CACHE_LENGTH } : own;
  const distinct = elementCount(box.sizes.slice(0, ROWS).filter((_, axis) => variesAlong(operand, axis)));
  const elements = distinct * k * (name === "a" ? m : n);

  const sharesTile = computesOncePerTile(box, name, variant, target);
  const [rows, columns] = sharesTile ? variant.tile : variant.block;
  const loads = (batches / distinct) * Math.ceil(name === "a" ? n / columns : m / rows);
  const isRepaired = subnormalHandling(variant, operand.type, target) === "repaired";
  const times = (isPacked(box, name, variant) ? 1 : loads) + Number(isRepaired);

  const costs = COSTS[variant.step === "serial" ? "serial" : isGpu(capabilities) ? "gpu" : "software"];
  const added = (times - 1) * elements * elementCost(operand, isRepaired, costs, target);
  const saved = costs.launch + elements * STORE_COST + batches * m * n * k * costs.idle[m === 1 ? 0 : 1];
  if (added <= saved) return undefined;
  return `each element of ${name} would be computed ${times} times, which costs more than storing it`;
}
