// Work along an axis as a graph of two kinds of node. A list of nodes is always in an order in which they can run.

import type { ElementType } from "@samebit/kernel/ir";
import { composePrograms } from "../elementwise/compose.js";
import type { ElementProgram } from "../elementwise/program.js";
import type { Statistic } from "./statistics.js";

/** Nodes read it rounded to its type. Two values are the same only if they are one object. */
export interface Value {
  readonly type: ElementType;
  /** It is the same all along the axis. */
  readonly perLine: boolean;
}

export interface MapNode {
  readonly kind: "map";
  readonly program: ElementProgram;
  readonly sources: readonly Value[];
  readonly results: readonly Value[];
  readonly perLine: boolean;
  /** The places of its arguments among the call's words. */
  readonly words: readonly number[];
  /** It is a step inside a normalisation, whose result is never worth a pass through memory. */
  readonly internal?: boolean;
}

export interface FoldNode {
  readonly kind: "fold";
  readonly statistic: Statistic;
  /** Those of its term, or the words of states to merge. */
  readonly sources: readonly Value[];
  /** One value, or the words of a state where the statistic has no finish. */
  readonly results: readonly Value[];
}

export type LineNode = MapNode | FoldNode;

export const isFold = (node: LineNode): node is FoldNode => node.kind === "fold";
export const isMap = (node: LineNode): node is MapNode => node.kind === "map";

export function mapNode(
  program: ElementProgram,
  sources: readonly Value[],
  { perLine = false, words = [] }: Partial<Pick<MapNode, "perLine" | "words">> = {},
): MapNode {
  const results = program.outputs.map((type) => ({ type, perLine }));
  return { kind: "map", program, sources, results, perLine, words };
}

export function foldNode(statistic: Statistic, source: Value, type: ElementType): FoldNode {
  return { kind: "fold", statistic, sources: [source], results: [{ type, perLine: true }] };
}

/** The nodes that must run to give the targets, where some values are at hand already. */
export function nodesFor<N extends LineNode>(
  nodes: readonly N[],
  targets: readonly Value[],
  isAtHand: (value: Value) => boolean = () => false,
): N[] {
  const wanted = new Set(targets);
  const needed: N[] = [];
  for (const node of nodes.toReversed()) {
    if (!node.results.some((value) => wanted.has(value) && !isAtHand(value))) continue;
    needed.push(node);
    for (const source of node.sources) wanted.add(source);
  }
  return needed.reverse();
}

export function resultsOf(nodes: readonly LineNode[]): Value[] {
  return nodes.flatMap(({ results }) => results);
}

/** What the nodes read and do not make. */
export function inputsOf(nodes: readonly LineNode[]): Value[] {
  const made = new Set(resultsOf(nodes));
  return [...new Set(nodes.flatMap(({ sources }) => sources))].filter((value) => !made.has(value));
}

/** One node that does the work of several. Its sources are `inputsOf` them. */
export function joinMaps(nodes: readonly MapNode[], results: readonly Value[], contract = false): MapNode {
  const sources = inputsOf(nodes);
  const values = [...sources, ...resultsOf(nodes)];
  const numbers = (some: readonly Value[]): number[] => some.map((value) => values.indexOf(value));
  const program = composePrograms({
    inputs: sources.map(({ type }) => type),
    members: nodes.map((node) => ({ program: node.program, sources: numbers(node.sources) })),
    outputs: numbers(results),
    contract,
  });
  const [perLine, words] = [nodes.every((node) => node.perLine), nodes.flatMap((node) => node.words)];
  return { kind: "map", program, sources, results, perLine, words };
}
