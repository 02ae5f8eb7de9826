// Softmax and the norms: statistics of a line, then a formula for each of its elements. The forms are a
// stored format, written out in docs/reductions.md.

import type { Expr } from "@samebit/kernel/internal";
import { computeType, type ElementType, type FloatType } from "@samebit/kernel/ir";
import { markSubnormals, type Arithmetic } from "@samebit/lowering";
import type { ElementProgram } from "../elementwise/program.js";
import { pick } from "../lists.js";
import { foldNode, mapNode, type LineNode, type MapNode, type Value } from "./graph.js";
import { afterShortTerms, generalTerm, hasShortTerm, shortTerm } from "./softmax-term.js";
import { extreme, mean, sumFold, type Finish, type Statistic } from "./statistics.js";

interface Exponential {
  readonly kind: "softmax" | "logSoftmax";
  /** `fast-math` is granted, so the kernel asks for exp by name, and may get the device's own. */
  readonly fastMath: boolean;
}

interface Norm {
  readonly kind: "layerNorm" | "rmsNorm";
  readonly epsilon: number;
  readonly weighted: boolean;
  readonly biased: boolean;
}

export type Normalisation = Exponential | Norm;

type Formula = (...operands: Expr[]) => Expr;

/** Collects the nodes of one normalisation. All but the last give values in the type of the computation. */
class Steps {
  readonly nodes: LineNode[] = [];
  readonly type: FloatType;
  readonly #resultType: ElementType;

  constructor(x: Value) {
    this.type = computeType(x.type) === "f64" ? "f64" : "f32";
    this.#resultType = x.type;
  }

  statistic(statistic: Statistic, source: Value): Value {
    return this.#add(foldNode(statistic, source, this.type));
  }

  sum(source: Value, finish: Finish): Value {
    return this.statistic({ fold: sumFold(this.type), finish }, source);
  }

  term(name: string, sources: readonly Value[], formula: Formula): Value {
    return this.#add({ ...formulaNode(name, sources, this.type, formula), internal: true });
  }

  perLine(name: string, sources: readonly Value[], formula: Formula): Value {
    return this.#add(formulaNode(name, sources, this.type, formula, true));
  }

  result(name: string, sources: readonly Value[], formula: Formula): LineNode[] {
    return [...this.nodes, formulaNode(name, sources, this.#resultType, formula)];
  }

  #add(node: LineNode): Value {
    this.nodes.push(node);
    return pick(node.results, 0);
  }
}

function formulaNode(
  name: string,
  sources: readonly Value[],
  output: ElementType,
  formula: Formula,
  perLine = false,
): MapNode {
  const inputs = sources.map(({ type }) => type);
  const program: ElementProgram = {
    key: `${name} ${inputs.join()} ${output}`,
    inputs,
    arguments: [],
    outputs: [output],
    emit: (_, values) => [formula(...values.inputs)],
  };
  return mapNode(program, sources, { perLine });
}

const reciprocal = (x: Expr): Expr => x.like(1).div(x);

function exponential({ kind, fastMath }: Exponential, x: Value, arithmetic: Arithmetic): LineNode[] {
  const steps = new Steps(x);
  const greatest = steps.statistic(extreme(steps.type, "max"), x);
  const isShort = hasShortTerm(steps.type, arithmetic) && !fastMath;
  const term = isShort
    ? steps.term("short softmax term", [x, greatest], shortTerm)
    : steps.term("softmax term", [x, greatest], generalTerm);
  const sum = (finish: Finish): Value => {
    const result = steps.sum(term, finish);
    return isShort ? steps.perLine("after short terms", [result, greatest], afterShortTerms) : result;
  };
  if (kind === "logSoftmax") {
    const log = sum({ key: "log", emit: (state) => pick(state, 0).log() });
    return steps.result(kind, [x, greatest, log], (value, top, shift) => value.sub(top).sub(shift));
  }
  const scale = sum({ key: "reciprocal", emit: (state) => reciprocal(pick(state, 0)) });
  // Ordinary scores give subnormal weights, so this product keeps them even under `subnormals: "device"`.
  return steps.result(kind, [term, scale], (value, factor) =>
    markSubnormals(value, true, () => value.mul(factor)),
  );
}

function norm(
  { kind, epsilon, weighted, biased }: Norm,
  sources: readonly Value[],
  length: number,
): LineNode[] {
  const [x, parameters] = [pick(sources, 0), sources.slice(1)];
  const steps = new Steps(x);
  const centre = kind === "layerNorm" ? [steps.statistic(mean(steps.type, length), x)] : [];
  const deviation = (value: Expr, rest: readonly Expr[]): Expr =>
    kind === "layerNorm" ? value.sub(pick(rest, 0)) : value;
  const square = steps.term(`${kind} term`, [x, ...centre], (value, ...rest) =>
    deviation(value, rest).mul(deviation(value, rest)),
  );
  const scale = steps.sum(square, {
    key: "scale",
    numbers: [length, epsilon],
    emit: (state, numbers) => reciprocal(pick(state, 0).div(pick(numbers, 0)).add(pick(numbers, 1)).sqrt()),
  });
  const name = `${kind}${weighted ? " weight" : ""}${biased ? " bias" : ""}`;
  return steps.result(name, [x, ...centre, scale, ...parameters], (value, ...rest) => {
    const unit = deviation(value, rest).mul(pick(rest, centre.length));
    const scaled = weighted ? unit.mul(pick(rest, centre.length + 1)) : unit;
    return biased ? scaled.add(pick(rest, -1)) : scaled;
  });
}

/** The sources are x, and the weight and the bias that there are. The last node gives the result. */
export function normalisationNodes(
  form: Normalisation,
  sources: readonly Value[],
  length: number,
  arithmetic: Arithmetic,
): LineNode[] {
  return "epsilon" in form ? norm(form, sources, length) : exponential(form, pick(sources, 0), arithmetic);
}
