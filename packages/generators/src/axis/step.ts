// One launch of a job whose operands can all be bound.

import { buildKernel, type Expr, type KernelBuilder } from "@samebit/kernel/internal";
import { argumentWords } from "../elementwise/program.js";
import { pick } from "../lists.js";
import type { Step, Target } from "../plan.js";
import { addressOf, bindLines, type Access } from "./access.js";
import { isFold, isMap, resultsOf, type LineNode, type Value } from "./graph.js";
import { operandsOf, statisticsOf, type AxisJob, type Operand } from "./job.js";
import { emitPasses } from "./passes.js";
import { numberType } from "./statistics.js";
import { keptBy, routeOf } from "./walks/choose.js";

function graphKey({ nodes, inputs, outputs }: AxisJob, kept: readonly Value[]): string {
  const values = [...inputs.map(({ value }) => value), ...resultsOf(nodes)];
  const numbers = (some: readonly Value[]): string => some.map((value) => values.indexOf(value)).join();
  const calls = nodes.map((node) => {
    if (node.kind === "map") return `${node.program.key}(${numbers(node.sources)})`;
    const { term, fold, finish } = node.statistic;
    return `${term?.key ?? ""}>${fold.key}>${finish?.key ?? ""}(${numbers(node.sources)})`;
  });
  const types = values.map(({ type, perLine }) => (perLine ? `line ${type}` : type));
  return [types.join(), ...calls, numbers(outputs.map(({ value }) => value)), numbers(kept)].join(";");
}

export function axisStep(given: AxisJob, target: Target): Step {
  const { capabilities } = target;
  const route = routeOf(given, target);
  const { job, direction, walk } = route;
  const { nodes } = job;
  const maps = nodes.filter(isMap);
  const bound = operandsOf(job).map((operand) => bindLines(operand, direction, capabilities));
  const kept = keptBy(route, capabilities) ?? { values: [], length: 0 };
  const positions = maps.some(({ program }) => program.usesIndex)
    ? addressOf(job.positions, direction)
    : undefined;

  function build(k: KernelBuilder): void {
    const accesses = bound.map((operand, at) =>
      operand.declare(k, at < job.inputs.length ? "input" : "output"),
    );
    const byValue = (operands: readonly Operand[], first: number): Map<Value, Access> =>
      new Map(operands.map(({ value }, at) => [value, pick(accesses, first + at)]));
    const positionOf = positions?.declare(k);
    const firstIndex = k.scalar("firstIndex", "u32");
    const numbers = new Map<LineNode, Expr[]>();
    for (const node of nodes.filter(isFold)) {
      const { fold, finish } = node.statistic;
      numbers.set(node, finish?.numbers?.map(() => k.scalar("number", fold.type)) ?? []);
    }
    const run = walk.declare(k);
    for (const node of maps)
      numbers.set(
        node,
        node.program.arguments.map((type) => k.scalar("argument", type)),
      );
    const declared = {
      nodes,
      inputs: byValue(job.inputs, 0),
      outputs: byValue(job.outputs, job.inputs.length),
      kept: new Map(
        kept.values.map((value) => [value, k.shared("kept", numberType(value.type), kept.length)]),
      ),
      numbers,
      firstIndex,
      positionOf,
    };
    run((segment) => emitPasses(k, declared, segment));
  }

  const name = job.outputs.every(({ value }) => value.perLine) ? "reduce" : "normalise";
  const addresses = [...bound.map(({ key }) => key), positions?.key ?? ""].join();
  return {
    program: {
      key: [name, walk.key, graphKey(job, kept.values), kept.length, addresses].join("|"),
      build: () => buildKernel({ name, workgroupSize: walk.workgroupSize }, build),
    },
    buffers: bound.map(({ binding }) => binding),
    scalars: [
      ...bound.flatMap(({ scalars }) => scalars),
      ...(positions?.scalars ?? []),
      job.firstIndex ?? 0,
      ...statisticsOf(job).flatMap(
        ({ fold, finish }) => finish?.numbers?.flatMap((number) => argumentWords(fold.type, number)) ?? [],
      ),
      ...walk.scalars,
    ],
    takesArguments: maps.flatMap(({ words }) => words),
    grid: walk.grid,
  };
}
