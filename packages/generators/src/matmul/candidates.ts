// Every way that a target can compute a shape class, best guess first.

import type { MatrixLayout } from "@samebit/plugin-api";
import { pick } from "../lists.js";
import type { Target } from "../plan.js";
import { exactVariants } from "./catalogue.js";
import { obstacle } from "./legality.js";
import type { MatmulShapeClass } from "./problem.js";
import { constraintsOf, type Constraint, type MatmulSwitchValues } from "./switches.js";
import { unitCandidates } from "./unit-candidates.js";
import { variantName, type GeneratedVariant, type MatmulCandidate, type Variant } from "./variant.js";

export interface MatmulCandidates {
  /** Never without an exact one. The default is the first that the policy allows. */
  readonly candidates: readonly MatmulCandidate[];
  /** One sentence for each switch that the device cannot honour. */
  readonly ignored: readonly string[];
  /** Switches have narrowed the exact variants. */
  readonly isForced: boolean;
}

function candidateOf(variant: Variant, grants: readonly string[] = []): MatmulCandidate {
  return { name: variantName(variant), grants, matrixUnits: false, variant };
}

/** Asked about the class's own sizes. A kernel that then refuses the real problem gives way to a generated one. */
function registeredCandidates(shape: MatmulShapeClass, { registered }: Target): MatmulCandidate[] {
  const { type, batches, m, n, k } = shape;
  const dense = (rows: number, columns: number, transposed: boolean): MatrixLayout => ({
    offset: 0,
    batchStride: rows * columns,
    rowStride: transposed ? 1 : columns,
    columnStride: transposed ? rows : 1,
  });
  const problem = {
    type,
    batches,
    m,
    n,
    k,
    a: dense(m, k, shape.transposeA),
    b: dense(k, n, shape.transposeB),
  };
  return registered
    .filter((kernel) => kernel.accepts(problem))
    .map(({ name, grants }) => candidateOf({ step: "registered", kernel: name }, grants));
}

/** Honours all the constraints, or failing that each one that agrees with those before it. */
function narrow(
  pool: readonly GeneratedVariant[],
  constraints: readonly Constraint[],
  obstacleTo: (variant: GeneratedVariant) => string | undefined,
): { variants: GeneratedVariant[]; ignored: string[] } {
  const wanted = (rules: readonly Constraint[]): GeneratedVariant[] =>
    pool
      .map((variant) => rules.reduce((changed, { change }) => change(changed), variant))
      .filter((variant) => rules.every(({ holds }) => holds(variant)));
  const legal = (rules: readonly Constraint[]): GeneratedVariant[] =>
    wanted(rules).filter((v) => !obstacleTo(v));
  const variants = legal(constraints);
  if (variants.length > 0) return { variants, ignored: [] };

  const kept: Constraint[] = [];
  const ignored: string[] = [];
  for (const constraint of constraints) {
    const rules = [...kept, constraint];
    const [nearest] = wanted(rules);
    const why = nearest ? obstacleTo(nearest) : "no kernel has it together with the other switches";
    if (legal(rules).length > 0) kept.push(constraint);
    else ignored.push(`${constraint.setting} is ignored: ${why ?? ""}`);
  }
  return { variants: legal(kept), ignored };
}

export function matmulCandidates(
  shape: MatmulShapeClass,
  target: Target,
  forced: MatmulSwitchValues = {},
): MatmulCandidates {
  const pads = shape.m === 1 || forced.gemv === true;
  const constraints = constraintsOf(pads ? forced : { ...forced, gemvPadKb: undefined });
  const isForced = constraints.length > 0;
  const { suited, others } = exactVariants(shape, target);
  // Padding is for the matrix–vector kernels, so it must not be met by passing over them.
  const padsOnly = constraints.length === 1 && pads && Boolean(forced.gemvPadKb);
  const pool = padsOnly
    ? suited.filter(({ tile }) => tile[0] === 1)
    : isForced
      ? [...suited, ...others]
      : suited;
  const { variants, ignored } = narrow(pool, constraints, (variant) => obstacle(variant, shape.type, target));

  const { bytes } = shape;
  const isPlain = !bytes && !shape.isQuantised;
  const exact = [
    ...(isForced || !isPlain ? [] : registeredCandidates(shape, target)),
    ...variants.map((v) => candidateOf(bytes ? { ...v, bytes } : v)),
  ];
  const units = isPlain ? unitCandidates(shape, target) : [];
  // One row leaves the units idle, and ten products of byte planes seldom beat one of integers.
  const unitsLead = !isForced && shape.m > 1 && shape.type !== "i32" && shape.type !== "u32";
  const all = unitsLead ? [...units, ...exact] : [...exact, ...units];
  return {
    candidates: [...new Map(all.map((candidate) => [candidate.name, candidate])).values()],
    ignored,
    isForced,
  };
}

export function defaultCandidate(shape: MatmulShapeClass, target: Target): MatmulCandidate {
  const { candidates } = matmulCandidates(shape, target);
  return pick(
    candidates.filter(({ grants, matrixUnits }) => grants.length === 0 && !matrixUnits),
    0,
  );
}
