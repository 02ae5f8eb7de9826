// Which candidate computes a product: the first that the policy allows, in the tuner's order or else the generator's.

import { matmulCandidates, matmulSwitches, planMatmul, prologueObstacle } from "@samebit/generators";
import type { MatmulCandidate, MatmulRequest, MatmulShapeClass, Plan, Target } from "@samebit/generators";
import type { ElementType } from "@samebit/kernel";
import type { Grant, Snapshot } from "@samebit/policy";
import { tunedOrder } from "../../devices/tuned-order.js";
import type { Engine } from "../../execute/engine.js";

export interface Choice {
  readonly key: string;
  readonly candidate: MatmulCandidate;
  /** The grants that choosing it relies on. */
  readonly needs: readonly Grant[];
  readonly lowering?: string;
  /** Set for matrix units that nobody asked for. If they fail a known answer, the product runs without them. */
  readonly onWrongAnswer?: () => void;
  /** The best candidate that reads B from panels, where this one does not. */
  readonly packed?: MatmulCandidate | undefined;
}

/** One shape class's candidates, in the forms that the policy is asked about. */
interface Choices {
  readonly plain: readonly Choice[];
  /** Those on the matrix units, or why there is none. */
  readonly asked: readonly Choice[] | string;
  readonly unasked: readonly Choice[] | string;
  readonly isForced: boolean;
}

interface Remembered {
  /** Of the tuning table that the choices were ordered by. */
  readonly revision: number;
  /** By the policy's state, then by shape class. */
  readonly choices: Map<string, Map<string, Choices>>;
}

/** Sizes are rounded to powers of two, so the classes that a program meets are few. */
const known = new WeakMap<Engine, Remembered>();

const WRONG_UNITS = "the matrix units failed a known answer";
/** The types for which they did. */
const wrongUnits = new WeakMap<Engine, Set<ElementType>>();

export function choiceOf(candidate: MatmulCandidate): Choice {
  const { name, grants, lowering } = candidate;
  return { key: name, candidate, needs: grants as readonly Grant[], ...(lowering && { lowering }) };
}

function unaskedChoice(engine: Engine, candidate: MatmulCandidate, type: ElementType): Choice {
  const choice = choiceOf(candidate);
  return {
    ...choice,
    key: `${choice.key} unasked`,
    needs: choice.needs.length > 0 ? [...choice.needs, "automatic-float-rewrite"] : [],
    onWrongAnswer() {
      wrongUnits.set(engine, (wrongUnits.get(engine) ?? new Set<ElementType>()).add(type));
      engine.warnOnce(`${WRONG_UNITS}, so products of ${type} run without them`);
    },
  };
}

const readsPanels = ({ variant }: MatmulCandidate): boolean =>
  variant.step === "serial" && variant.reads === "packed";

function findChoices(engine: Engine, policy: Snapshot, shape: MatmulShapeClass): Choices {
  const { host, target, tuning } = engine;
  const { ignored, isForced, ...found } = matmulCandidates(
    shape,
    target,
    host.environment.read(matmulSwitches),
  );
  for (const line of ignored) engine.warnOnce(line);
  const candidates = tunedOrder(found.candidates, tuning, policy, shape);
  const units = candidates.filter(({ matrixUnits }) => matrixUnits);
  const leading = candidates.slice(
    0,
    candidates.findIndex(({ matrixUnits }) => !matrixUnits),
  );
  const none =
    units.length === 0
      ? `the device has no matrix units for ${shape.bytes ? "u8 with i8" : shape.type}`
      : undefined;
  const packed = candidates.find(readsPanels);
  return {
    plain: candidates
      .filter(({ matrixUnits }) => !matrixUnits)
      .map((candidate) => ({ ...choiceOf(candidate), packed: readsPanels(candidate) ? undefined : packed })),
    asked: none ?? units.map(choiceOf),
    unasked:
      leading.length > 0
        ? leading.map((candidate) => unaskedChoice(engine, candidate, shape.type))
        : (none ??
          (isForced ? "a GEMM switch chooses the kernel" : "another kernel is preferred for this shape")),
    isForced,
  };
}

function choicesFor(engine: Engine, policy: Snapshot, shape: MatmulShapeClass): Choices {
  const { revision } = engine.tuning;
  let state = known.get(engine);
  if (state?.revision !== revision) known.set(engine, (state = { revision, choices: new Map() }));
  let byShape = state.choices.get(policy.key);
  if (!byShape) state.choices.set(policy.key, (byShape = new Map<string, Choices>()));
  let choices = byShape.get(shape.key);
  if (!choices) byShape.set(shape.key, (choices = findChoices(engine, policy, shape)));
  return choices;
}

/** The choices on the matrix units that are better than any other, or why there is none. */
export function unaskedChoices(
  engine: Engine,
  policy: Snapshot,
  shape: MatmulShapeClass,
): Choices["unasked"] {
  return wrongUnits.get(engine)?.has(shape.type) ? WRONG_UNITS : choicesFor(engine, policy, shape).unasked;
}

/** With `matrixUnits` true, a refusal throws a `GateError`. */
export function chooseMatmul(
  engine: Engine,
  policy: Snapshot,
  shape: MatmulShapeClass,
  matrixUnits: boolean | undefined,
): Choice {
  const { id } = engine.open;
  const { plain, asked, isForced } = choicesFor(engine, policy, shape);
  if (matrixUnits && isForced)
    engine.warnOnce("the GEMM switches are ignored for a product that asks for the matrix units");
  if (matrixUnits) return policy.require("coopmat-gate", id, asked).way;

  const decision =
    matrixUnits === undefined
      ? policy.decide("matrix", id, unaskedChoices(engine, policy, shape))
      : undefined;
  const choice = decision?.applied
    ? decision.way
    : plain.find(({ needs }) => needs.every((grant) => policy.has(grant)));
  if (!choice) throw new RangeError(`No kernel can multiply ${shape.key} on ${id}`);
  return choice;
}

export function planChoice(
  { candidate, onWrongAnswer, packed }: Choice,
  request: MatmulRequest,
  target: Target,
): Plan {
  const plan = planMatmul(request, target, candidate);
  if (packed) {
    const overPanels = (): Plan | undefined =>
      prologueObstacle(request, target, packed) ? undefined : planMatmul(request, target, packed);
    return { ...plan, overPanels };
  }
  if (!onWrongAnswer) return plan;
  return {
    ...plan,
    fallback() {
      onWrongAnswer();
      return planMatmul(request, target);
    },
  };
}
