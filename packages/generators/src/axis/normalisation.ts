// Softmax and the norms. Lines that one walk can hold take a single launch. Any others take a reduction for
// each statistic and then an elementwise pass, with the same bits. Either way a consumer runs in the last launch.

import { computeType, type ElementType, type FloatType } from "@samebit/kernel/ir";
import { composePrograms } from "../elementwise/compose.js";
import type { Consumer, SlotView } from "../elementwise/job.js";
import type { ElementProgram } from "../elementwise/program.js";
import { pick, range } from "../lists.js";
import { denseView, elementCount, type Plan, type Target, type View } from "../plan.js";
import { Draft } from "./draft.js";
import { isScattered, linesOf, sizesOf } from "./lines.js";
import { normaliserOf, type Normalisation, type Normaliser } from "./normalisers.js";
import { LANES, SEGMENT } from "./order.js";
import { addJob } from "./pieces.js";
import { addReduction } from "./reduction.js";
import { goesAlong } from "./step.js";
import { exchangeBytes } from "./walks/along-parallel.js";

export interface NormalisationRequest {
  readonly form: Normalisation;
  /** Floats, for which `linesOf` gives lines. */
  readonly x: View;
  readonly axis: number;
  /** The weight and the bias that there are, each with one axis and x's type. */
  readonly parameters: readonly View[];
  /** Idle workgroup memory for the one-launch kernel of a GPU. It is left out where it does not fit. */
  readonly padBytes?: number | undefined;
  readonly onPadLeftOut?: (() => void) | undefined;
  readonly consumer?: Consumer | undefined;
}

const floatType = (type: ElementType): FloatType => (computeType(type) === "f64" ? "f64" : "f32");

/** It takes x or its costly term, the statistics, the parameters, and the consumer's further inputs. */
function elementProgram(
  request: NormalisationRequest,
  normaliser: Normaliser,
  fromTerm: boolean,
): ElementProgram {
  const { x, parameters, consumer } = request;
  const { statistics, costlyTerm } = normaliser;
  const own: ElementProgram = {
    key: `${normaliser.key} ${x.type}${fromTerm ? " from term" : ""}`,
    inputs: [x.type, ...statistics.map(() => floatType(x.type)), ...parameters.map(({ type }) => type)],
    arguments: [],
    outputs: [x.type],
    emit(k, { inputs, index }) {
      const [first, known] = [pick(inputs, 0), inputs.slice(1, 1 + statistics.length)];
      const value = costlyTerm && !fromTerm ? pick(costlyTerm.emit(first, known, index), 0) : first;
      return [normaliser.apply(k, value, known, inputs.slice(1 + statistics.length))];
    },
  };
  if (!consumer) return own;
  const inputs = [...own.inputs, ...consumer.inputs.map(({ type }) => type)];
  const further = consumer.inputs.map((_, at) => own.inputs.length + at);
  return composePrograms({
    inputs,
    members: [
      { program: own, sources: range(own.inputs.length) },
      { program: consumer.program, sources: [inputs.length, ...further] },
    ],
    outputs: consumer.program.outputs.map((_, at) => inputs.length + 1 + at),
  });
}

/** The operands of the element program, in slot order. They all have x's shape. */
function operandsOf({ x, axis, parameters, consumer }: NormalisationRequest): {
  inputs: SlotView[];
  outputs: SlotView[];
} {
  const { shape } = x;
  const spread = parameters.map((view) => ({
    ...view,
    shape,
    strides: shape.map((_, at) => (at === axis ? pick(view.strides, 0) : 0)),
  }));
  const inputs = [x, ...spread, ...(consumer?.inputs ?? [])].map((view, slot) => ({ slot, view }));
  const types = consumer?.program.outputs ?? [x.type];
  return {
    inputs,
    outputs: types.map((type, at) => ({ slot: inputs.length + at, view: denseView(type, shape) })),
  };
}

function asLines(operands: readonly SlotView[], axis: number): SlotView[] {
  return operands.flatMap(({ slot, view }) => {
    const lines = linesOf(view, axis);
    return lines ? [{ slot, view: lines }] : [];
  });
}

/** Adds the one-launch form where it can run, and says whether it did. */
function addFused(draft: Draft, request: NormalisationRequest, normaliser: Normaliser): boolean {
  const { capabilities, target } = draft;
  const { x, axis, padBytes = 0 } = request;
  const { inputs, outputs } = operandsOf(request);
  const all = [...inputs, ...outputs, { slot: -1, view: denseView("u32", x.shape) }];
  const lines = asLines(all, axis);
  if (lines.length < all.length) return false;
  const operands = lines.slice(0, -1);
  const source = pick(operands, 0).view;
  const { length } = sizesOf(source);
  const held = length <= LANES || (length <= SEGMENT && goesAlong(source, target));
  if (!held || operands.some(({ view }) => isScattered(view, length, capabilities))) return false;

  const spareBytes = capabilities.limits.maxWorkgroupBytes - exchangeBytes(normaliser, target);
  if (padBytes > spareBytes) request.onPadLeftOut?.();
  addJob(draft, {
    sources: operands.slice(0, 1),
    others: operands.slice(1, inputs.length),
    outputs: operands.slice(inputs.length),
    statistics: normaliser.statistics,
    firstIndex: 0,
    stage: {
      program: (fromTerm) => elementProgram(request, normaliser, fromTerm),
      hasCostlyTerm: normaliser.costlyTerm !== undefined,
      positions: pick(lines, operands.length).view,
      padBytes: padBytes <= spareBytes ? padBytes : 0,
    },
  });
  return true;
}

function addPhases(draft: Draft, request: NormalisationRequest, normaliser: Normaliser): void {
  const { x, axis, consumer } = request;
  const { shape } = x;
  const { inputs, outputs } = operandsOf(request);
  const type = floatType(x.type);
  const perLine = denseView(type, shape.with(axis, 1));
  const known: SlotView[] = [];
  for (const statistic of normaliser.statistics) {
    const { slot } = draft.workspace(`statistic ${known.length}`, perLine);
    const sources = asLines(inputs.slice(0, 1), axis);
    addReduction(draft, { sources, known: asLines(known, axis), statistic, result: { slot, type } });
    known.push({ slot, view: { ...perLine, shape, strides: perLine.strides.with(axis, 0) } });
  }
  const all = inputs.toSpliced(1, 0, ...known);
  // One binding is left for scalars that spill.
  if (!consumer || all.length + outputs.length < draft.capabilities.limits.maxBindings) {
    draft.map({ program: elementProgram(request, normaliser, false), shape, inputs: all, outputs });
    return;
  }
  const own = elementProgram({ ...request, consumer: undefined }, normaliser, false);
  const result = draft.workspace("result", denseView(x.type, shape));
  draft.map({ program: own, shape, inputs: all.slice(0, own.inputs.length), outputs: [result] });
  draft.map({ program: consumer.program, shape, inputs: [result, ...all.slice(own.inputs.length)], outputs });
}

/** The slots are x, the parameters, the consumer's inputs, the dense outputs, and the workspaces. */
export function planNormalisation(request: NormalisationRequest, target: Target): Plan {
  const { form, x, axis } = request;
  const { inputs, outputs } = operandsOf(request);
  const draft = new Draft(target, inputs.length + outputs.length);
  if (elementCount(x.shape) === 0) return draft.finish();
  const normaliser = normaliserOf(form, floatType(x.type), pick(x.shape, axis), target.arithmetic);
  if (!addFused(draft, request, normaliser)) addPhases(draft, request, normaliser);
  return draft.finish();
}
