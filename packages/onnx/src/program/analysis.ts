// Decides, before any shape is known, which nodes are folded on the host and where a value must be read back.
//
// The choice never depends on a length, so a longer input takes the same path and compiles no new kernel.

import type { Graph, Node, StoredTensor, ValueInfo } from "../format/graph.js";
import { liveNodes } from "../format/uses.js";
import type { Operator } from "../operators/operator.js";
import { operatorOf } from "../operators/table.js";
import { fuse, fusedOperatorOf } from "../rewrites/index.js";
import { elementCount } from "../values/value.js";

/** Constants up to this size are always on the host, and inputs up to it may be read for a fold. */
export const MAX_SMALL_ELEMENTS = 64;

/** A longer branch has steps of its own, so that they can be cut where a cache grows. */
const MAX_INLINED = 200;

/** A value that is `known` is always on the host. One that is `knowable` is there if some node needs that. */
type Level = "known" | "knowable";

export interface Instruction {
  readonly node: Node;
  readonly operator: Operator;
  readonly mode: "fold" | "trace" | "control";
  /** The values that must be on the host before it. */
  readonly needs: readonly string[];
  readonly subgraphs: ReadonlyMap<string, Analysis>;
}

export interface Analysis {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  /** With those of the graphs around it. */
  readonly constant: (name: string) => StoredTensor | undefined;
  readonly instructions: readonly Instruction[];
  /** Inputs, constants and outer values that must be on the host from the start. */
  readonly demands: readonly string[];
  /** Past its demands it reads nothing back, so it can be part of a trace. */
  readonly isStraight: boolean;
}

interface Surroundings {
  readonly level: (name: string) => Level | undefined;
  readonly constant: Analysis["constant"];
  readonly isInLoop: boolean;
}

const NOTHING: Surroundings = { level: () => undefined, constant: () => undefined, isInLoop: false };

const operatorFor = (node: Node): Operator => fusedOperatorOf(node) ?? (operatorOf(node) as Operator);

function isSmallInteger({ type, shape, isSequence, isOptional }: ValueInfo): boolean {
  if (isSequence || isOptional || !["i64", "i32", "bool"].includes(type ?? "")) return false;
  return (
    shape !== undefined &&
    elementCount(shape.map((length) => (typeof length === "number" ? length : NaN))) <= MAX_SMALL_ELEMENTS
  );
}

function levelOfOutputs(node: Node, level: Surroundings["level"]): Level | undefined {
  const { givesKnown, fold, grows } = operatorFor(node);
  if (givesKnown) return "known";
  const levels = node.inputs.filter(Boolean).map(level);
  if (!fold || levels.includes(undefined)) return undefined;
  return grows || levels.includes("knowable") ? "knowable" : "known";
}

function surroundingsOf(graph: Graph, nodes: readonly Node[], outer: Surroundings): Surroundings {
  const levels = new Map<string, Level | undefined>();
  const level: Surroundings["level"] = (name) => (levels.has(name) ? levels.get(name) : outer.level(name));
  // A subgraph's inputs change at each turn of a loop, and a fold would trace it again for each.
  for (const info of graph.inputs)
    levels.set(info.name, outer === NOTHING && isSmallInteger(info) ? "knowable" : undefined);
  for (const [name, { shape }] of graph.initializers)
    levels.set(name, elementCount(shape) <= MAX_SMALL_ELEMENTS ? "known" : "knowable");
  for (const node of nodes) {
    const ofOutputs = levelOfOutputs(node, level);
    for (const name of node.outputs) levels.set(name, ofOutputs);
  }
  return {
    level,
    constant: (name) => graph.initializers.get(name) ?? (levels.has(name) ? undefined : outer.constant(name)),
    isInLoop: outer.isInLoop || (outer !== NOTHING && graph.inputs.length > 0),
  };
}

function instructionOf(node: Node, around: Surroundings, demanded: ReadonlySet<string>): Instruction {
  const operator = operatorFor(node);
  const outputs = node.outputs.filter(Boolean);
  const level = around.level(outputs[0] ?? "");
  const subgraphs = new Map(
    node.attributes.graphs().map(([name, graph]) => [name, analyse(graph, undefined, around)]),
  );
  const isDemanded = outputs.some((name) => demanded.has(name));
  if (!operator.givesKnown && (level === "known" || (isDemanded && (level ?? operator.joins))))
    return { node, operator, mode: "fold", needs: node.inputs.filter(Boolean), subgraphs };

  const inner = [...subgraphs.values()];
  const needs = [
    ...(operator.known ?? []).map((at) => node.inputs[at] ?? "").filter(Boolean),
    ...inner.flatMap(({ demands, constant }) => demands.filter((name) => !constant(name))),
  ];
  const isInlined = inner.every(
    ({ isStraight, instructions }) => isStraight && instructions.length <= MAX_INLINED,
  );
  const isTraced =
    operator.run && (!operator.control || isInlined) && !(operator.variesByTurn && around.isInLoop);
  return { node, operator, mode: isTraced ? "trace" : "control", needs, subgraphs };
}

export function analyse(
  graph: Graph,
  outputs = graph.outputs.map(({ name }) => name),
  outer = NOTHING,
): Analysis {
  // Not at load, since a run may ask for a value within the pattern.
  const nodes = fuse({ ...graph, nodes: liveNodes(graph.nodes, outputs) }, outputs);
  const around = surroundingsOf(graph, nodes, outer);
  const demanded = new Set<string>();
  const instructions = nodes.toReversed().map((node) => {
    const instruction = instructionOf(node, around, demanded);
    for (const name of instruction.needs) demanded.add(name);
    return instruction;
  });
  const made = new Set(nodes.flatMap((node) => node.outputs));
  return {
    inputs: graph.inputs.map(({ name }) => name),
    outputs,
    constant: around.constant,
    instructions: instructions.reverse(),
    demands: [...demanded].filter((name) => !made.has(name) && around.level(name)),
    isStraight: [...demanded].every(around.level) && instructions.every(({ mode }) => mode !== "control"),
  };
}
