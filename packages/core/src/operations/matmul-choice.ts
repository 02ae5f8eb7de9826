// Which candidate computes a product: the first that the policy allows, in the tuner's order or else the generator's.

import type { ElementType } from "@samebit/kernel";
import { matmulCandidates, matmulSwitches, planMatmul } from "@samebit/generators";
import type { MatmulCandidate, MatmulRequest, MatmulShapeClass, Plan, Target } from "@samebit/generators";
import type { Grant, Snapshot } from "@samebit/policy";
import type { Engine } from "../engine.js";
import { tunedOrder } from "../tuning/order.js";
import type { Call } from "./call.js";

export interface Choice {
  readonly candidate: MatmulCandidate;
  /** The grants that choosing it relied on. */
  readonly needs: readonly Grant[];
}

export interface Way extends Choice {
  readonly lowering?: string;
}

/** One shape class's candidates, in the forms that the policy is asked about. */
interface Offers {
  readonly plain: readonly Way[];
  /** The ways to use the matrix units, or why there is none. */
  readonly asked: readonly Way[] | string;
  readonly unasked: readonly Way[] | string;
  readonly isForced: boolean;
}

interface Remembered {
  /** Of the tuning table that the offers were ordered by. */
  readonly revision: number;
  /** By the policy's state, then by shape class. */
  readonly offers: Map<string, Map<string, Offers>>;
}

/** Sizes are rounded to powers of two, so the classes that a program meets are few. */
const known = new WeakMap<Engine, Remembered>();

const WRONG_UNITS = "the matrix units failed a known answer";
/** The types for which they did. */
const wrongUnits = new WeakMap<Engine, Set<ElementType>>();

function wayOf(candidate: MatmulCandidate, consent: readonly Grant[] = []): Way {
  const { grants, lowering } = candidate;
  const needs = grants.length > 0 ? [...(grants as readonly Grant[]), ...consent] : [];
  return { candidate, needs, ...(lowering && { lowering }) };
}

function offersFrom(
  candidates: readonly MatmulCandidate[],
  { type }: MatmulShapeClass,
  isForced: boolean,
): Offers {
  const units = candidates.filter(({ matrixUnits }) => matrixUnits);
  const leading = candidates.slice(
    0,
    candidates.findIndex(({ matrixUnits }) => !matrixUnits),
  );
  const none = units.length === 0 ? `the device has no matrix units for ${type}` : undefined;
  return {
    plain: candidates.filter(({ matrixUnits }) => !matrixUnits).map((candidate) => wayOf(candidate)),
    asked: none ?? units.map((candidate) => wayOf(candidate)),
    unasked:
      leading.length > 0
        ? leading.map((candidate) => wayOf(candidate, ["automatic-float-rewrite"]))
        : (none ??
          (isForced ? "a GEMM switch chooses the kernel" : "another kernel is preferred for this shape")),
    isForced,
  };
}

function offersFor(engine: Engine, policy: Snapshot, shape: MatmulShapeClass): Offers {
  const { host, target, tuning } = engine;
  let state = known.get(engine);
  if (state?.revision !== tuning.revision) {
    state = { revision: tuning.revision, offers: new Map() };
    known.set(engine, state);
  }
  const remembered = state.offers.get(policy.key)?.get(shape.key);
  if (remembered) return remembered;

  const { candidates, ignored, isForced } = matmulCandidates(
    shape,
    target,
    host.environment.read(matmulSwitches),
  );
  for (const line of ignored) engine.warnOnce(line);
  const offers = offersFrom(tunedOrder(candidates, tuning, policy, shape), shape, isForced);
  state.offers.set(
    policy.key,
    (state.offers.get(policy.key) ?? new Map<string, Offers>()).set(shape.key, offers),
  );
  return offers;
}

/** The ways to use the matrix units that are better than any other, or why there is none. */
export function unaskedWays({ engine, policy }: Call, shape: MatmulShapeClass): Offers["unasked"] {
  return wrongUnits.get(engine)?.has(shape.type) ? WRONG_UNITS : offersFor(engine, policy, shape).unasked;
}

/** Plans a product on matrix units that nobody asked for. If they fail a known answer, it runs without them. */
export function planUnasked(
  engine: Engine,
  request: MatmulRequest,
  target: Target,
  candidate: MatmulCandidate,
): Plan {
  function fallback(): Plan {
    wrongUnits.set(engine, (wrongUnits.get(engine) ?? new Set<ElementType>()).add(request.a.type));
    engine.warnOnce(`${WRONG_UNITS}, so products of ${request.a.type} run without them`);
    return planMatmul(request, target);
  }
  return { ...planMatmul(request, target, candidate), fallback };
}

/** With `matrixUnits` true, a refusal throws a `GateError`. */
export function chooseMatmul(call: Call, shape: MatmulShapeClass, matrixUnits: boolean | undefined): Choice {
  const { engine, policy } = call;
  const { plain, asked, isForced } = offersFor(engine, policy, shape);
  if (matrixUnits && isForced)
    engine.warnOnce("the GEMM switches are ignored for a product that asks for the matrix units");
  if (matrixUnits) return policy.require("coopmat-gate", engine.open.id, asked).way;
  const decision =
    matrixUnits === undefined ? policy.decide("matrix", engine.open.id, unaskedWays(call, shape)) : undefined;
  const way = decision?.applied
    ? decision.way
    : plain.find(({ needs }) => needs.every((grant) => policy.has(grant)));
  if (!way) throw new RangeError(`No kernel can multiply ${shape.key} on ${engine.open.id}`);
  return way;
}
