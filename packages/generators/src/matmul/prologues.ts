// Whether a product computes its operands where it loads them.

import type { Target } from "../plan.js";
import { mixesBytes } from "./bytes.js";
import { defaultCandidate } from "./candidates.js";
import { prologueSamples } from "./known-answer.js";
import { needsCopy } from "./pieces.js";
import { boxOf, classOf, extents, mainArray, productType } from "./problem.js";
import type { Box, MatmulRequest, Operand } from "./problem.js";
import { isPacked, recomputationObstacle } from "./prologue-cost.js";
import { withoutWastedPanels } from "./serial-variants.js";
import { mayLoseSubnormals, REPAIR_BINDINGS } from "./subnormals.js";
import type { MatmulCandidate, Variant } from "./variant.js";

/**
 * What runs for a candidate, given what its shape class leaves out. A backend's own kernel takes only stored operands, so
 * the best generated one stands in for it.
 */
export function variantFor(chosen: Variant, box: Box, target: Target): Variant {
  const standsIn = chosen.step === "registered" && (box.a.prologue ?? box.b.prologue);
  const variant = standsIn ? defaultCandidate(classOf(box), { ...target, registered: [] }).variant : chosen;
  return variant.step === "serial" ? withoutWastedPanels(variant, box, target) : variant;
}

function bindingObstacle(
  { a, b, inputs }: Box,
  { epilogue }: MatmulRequest,
  target: Target,
): string | undefined {
  const outputs = epilogue?.program.outputs ?? [];
  const written = outputs.length + Number(!outputs.includes(productType(a.type)));
  const repair = mayLoseSubnormals(a.type, target) ? REPAIR_BINDINGS : 0;
  // One more may be needed for scalars that do not fit.
  const needed = a.arrays.length + b.arrays.length + inputs.length + written + repair + 1;
  const { maxBindings } = target.capabilities.limits;
  if (needed <= maxBindings) return undefined;
  return `the product would need ${needed} buffers, and the device allows ${maxBindings}`;
}

function lacksKnownAnswer(operand: Operand): boolean {
  const { prologue, arrays } = operand;
  if (!prologue) return false;
  return prologueSamples(prologue.program, arrays.indexOf(mainArray(operand))).length === 0;
}

/** Why this product should load stored operands, or `undefined` where `planMatmul` will take the prologues. */
export function prologueObstacle(
  request: MatmulRequest,
  target: Target,
  candidate: MatmulCandidate,
): string | undefined {
  if (mixesBytes(request.a.type, request.b.type))
    return request.prologues && "a product of u8 and i8 reads four stored bytes at a time";
  const box = boxOf(request);
  const computed = (["a", "b"] as const).filter((name) => box[name].prologue);
  if (computed.length === 0) return undefined;
  const { batches, m, n, k } = extents(box);
  if (batches * m * n * k === 0) return "the product has nothing to multiply";
  const variant = variantFor(candidate.variant, box, target);
  if (variant.step === "units" || variant.step === "registered")
    return "the matrix units take only stored operands";
  if (computed.some((name) => needsCopy(box[name], box, target.capabilities)))
    return "an input's rows lie too far apart for one binding";
  const isChecked = (name: "a" | "b"): boolean =>
    target.arithmetic.rearranges === true && !isPacked(box, name, variant);
  if (computed.some((name) => isChecked(name) && lacksKnownAnswer(box[name])))
    return "this device's products are checked against a known answer, and the operand would not have one";
  return (
    bindingObstacle(box, request, target) ??
    recomputationObstacle(box, "a", variant, target) ??
    recomputationObstacle(box, "b", variant, target)
  );
}
