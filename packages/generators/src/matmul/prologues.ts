// Whether a product computes its operands where it loads them.

import type { Target } from "../plan.js";
import type { MatmulRequest } from "./problem.js";
import type { MatmulCandidate } from "./variant.js";

/** Why this product should load stored operands, or `undefined` where `planMatmul` will take the prologues. */
export function prologueObstacle(
  request: MatmulRequest,
  _target: Target,
  candidate: MatmulCandidate,
): string | undefined {
  const { a, b } = request.prologues ?? {};
  return (a ?? b) && `${candidate.name} takes only stored operands`;
}
