// Each statistic is a pass over the elements, and so is the storing of results. A value that several passes
// read is computed again in each if that is cheap, and is kept if it is not.

import { buildKernel, type KernelBuilder } from "@samebit/kernel/internal";
import { walk, type Operation } from "@samebit/kernel/ir";
import type { ElementProgram } from "../elementwise/program.js";
import { pick } from "../lists.js";
import { inputsOf, isFold, isMap, nodesFor, resultsOf, type MapNode, type Value } from "./graph.js";
import type { AxisJob } from "./job.js";

/** Costs count additions on a processor. */
const OPERATION_COSTS: Partial<Record<Operation, number>> = {
  ...{ exp: 24, log: 24, tanh: 24, erf: 24, erfc: 24, sin: 24, cos: 24 },
  ...{ expm1: 24, log1p: 24, tan: 32, atan2: 32, pow: 96 },
  ...{ quotient: 12, remainder: 12, div: 4, sqrt: 4, narrowF16: 6, widenF16: 3, bitcast: 0 },
};
const LOAD_COST = 3;

/** The least work that is worth keeping in workgroup memory, and in a buffer. */
export const LEAST_COST = { workgroup: 4, buffer: 12 };

const programCosts = new WeakMap<ElementProgram, number>();

function programCost(program: ElementProgram): number {
  const known = programCosts.get(program);
  if (known !== undefined) return known;
  const build = (k: KernelBuilder): void => {
    const index = k.globalId.x;
    const inputs = program.inputs.map((type) => k.input("input", type).load(index));
    const numbers = program.arguments.map((type) => k.scalar("argument", type));
    for (const [at, result] of program.emit(k, { inputs, arguments: numbers, index }).entries())
      k.output("output", pick(program.outputs, at)).store(index, result);
  };
  let cost = 0;
  walk(buildKernel({ name: "cost", workgroupSize: 1 }, build).body, (instruction) => {
    if (instruction.kind === "operation") cost += OPERATION_COSTS[instruction.operation] ?? 1;
  });
  programCosts.set(program, cost);
  return cost;
}

/** For each element, beyond the one load that a kept value would take too. */
export function costOf(nodes: readonly MapNode[]): number {
  const loads = inputsOf(nodes).filter(({ perLine }) => !perLine).length;
  return nodes.reduce((sum, { program }) => sum + programCost(program), LOAD_COST * Math.max(loads - 1, 0));
}

/** The values that the job should compute only once, in the order in which its passes make them. */
export function worthKeeping(
  { nodes, outputs }: AxisJob,
  where: keyof typeof LEAST_COST,
  leastCost = LEAST_COST[where],
): Value[] {
  const maps = nodes.filter(isMap).filter(({ perLine }) => !perLine);
  const passes = [...nodes.filter(isFold).map(({ sources }) => sources), outputs.map(({ value }) => value)];
  const kept: Value[] = [];
  const workFor = (targets: readonly Value[], atHand = kept): MapNode[] =>
    nodesFor(maps, targets, (value) => atHand.includes(value));

  for (const [at, targets] of passes.entries()) {
    const own = workFor(targets);
    const later = passes.slice(at + 1).flat();
    const readLater = [...later, ...inputsOf(workFor(later, [...kept, ...resultsOf(own)]))];
    for (const value of resultsOf(own.filter(({ internal }) => where === "workgroup" || !internal))) {
      if (readLater.includes(value) && costOf(workFor([value])) >= leastCost) kept.push(value);
    }
  }
  return kept;
}
