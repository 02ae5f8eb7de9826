// Which values a node needs, counting those that its subgraphs take from outside.

import type { Graph, Node } from "./graph.js";

const captures = new WeakMap<Graph, readonly string[]>();

function capturedBy(graph: Graph): readonly string[] {
  let captured = captures.get(graph);
  if (!captured) {
    const { inputs, outputs, initializers, nodes } = graph;
    const own = new Set([...inputs.map(({ name }) => name), ...nodes.flatMap((node) => node.outputs)]);
    const used = new Set([...nodes.flatMap(usesOf), ...outputs.map(({ name }) => name)]);
    captured = [...used].filter((name) => !own.has(name) && !initializers.has(name));
    captures.set(graph, captured);
  }
  return captured;
}

export function usesOf({ inputs, attributes }: Node): string[] {
  return [...inputs.filter(Boolean), ...attributes.graphs().flatMap(([, graph]) => capturedBy(graph))];
}

/** The nodes that `outputs` depend on. */
export function liveNodes(nodes: readonly Node[], outputs: readonly string[]): Node[] {
  const needed = new Set(outputs);
  const live = nodes.toReversed().filter((node) => {
    if (!node.outputs.some((name) => needed.has(name))) return false;
    for (const name of usesOf(node)) needed.add(name);
    return true;
  });
  return live.reverse();
}
