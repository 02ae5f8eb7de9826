// Patterns of nodes that run as one, with the bits of the nodes as written.

import { operatorName, type Graph, type Node } from "../format/graph.js";
import { usesOf } from "../format/uses.js";
import { Call, type Result } from "../operators/call.js";
import type { Operator } from "../operators/operator.js";
import { operatorOf } from "../operators/table.js";
import type { TensorValue } from "../values/value.js";

/** Gives the node that makes a value, if it is one of these operators and nothing else needs that value. */
export type Producer = (name: string | undefined, ...operators: string[]) => Node | undefined;

export interface Match extends Pick<Node, "inputs" | "attributes"> {
  /** The nodes before the last. */
  readonly absorbed: readonly Node[];
}

export interface Pattern {
  /** Of the fused node, in the domain `samebit`. It is in no table, so no file can name it. */
  readonly opType: string;
  readonly operator: Operator;
  /** Tries the node as the pattern's last. */
  match(node: Node, producer: Producer, constants: Graph["initializers"]): Match | undefined;
}

export const FUSED_DOMAIN = "samebit";

/** One of the nodes that a fused one stands for. It has the fused node's attributes. */
export function runPart(call: Call, opType: string, ...inputs: TensorValue[]): TensorValue {
  const node = { ...call.node, domain: "", opType };
  const part = new Call(call.runtime, node, inputs);
  return part.typed(operatorOf(node)?.run?.(part, undefined as never) as Result) as TensorValue;
}

/** A pattern is left as it is where a value within it is used elsewhere, or is among the `outputs`. */
export function fusePatterns(
  patterns: readonly Pattern[],
  { nodes, initializers }: Pick<Graph, "nodes" | "initializers">,
  outputs: readonly string[],
): Node[] {
  const useCounts = new Map<string, number>();
  for (const name of [...nodes.flatMap(usesOf), ...outputs])
    useCounts.set(name, (useCounts.get(name) ?? 0) + 1);
  const producers = new Map<string, Node>();
  const producer: Producer = (name = "", ...operators) => {
    const node = useCounts.get(name) === 1 ? producers.get(name) : undefined;
    return node && operators.includes(operatorName(node)) ? node : undefined;
  };
  const absorbed = new Set<Node>();

  function fused(node: Node): Node {
    for (const pattern of patterns) {
      const found = pattern.match(node, producer, initializers);
      if (!found) continue;
      for (const part of found.absorbed) absorbed.add(part);
      const { inputs, attributes } = found;
      return { ...node, domain: FUSED_DOMAIN, opType: pattern.opType, inputs, attributes };
    }
    return node;
  }

  const all = nodes.map((given) => {
    const node = fused(given);
    for (const name of node.outputs.filter(Boolean)) producers.set(name, node);
    return node;
  });
  return all.filter((node) => !absorbed.has(node));
}
