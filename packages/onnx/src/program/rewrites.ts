import { Attributes } from "../format/attributes.js";
import type { Graph, Node } from "../format/graph.js";
import { liveNodes } from "../format/uses.js";
import { keepWeightsSmall } from "../rewrites/dequantised.js";

/** Each takes one graph, whose subgraphs are done, and keeps the bits of its outputs. */
const REWRITES: readonly ((graph: Graph) => Graph)[] = [keepWeightsSmall];

function withRewrittenSubgraphs(node: Node): Node {
  const graphs = node.attributes
    .graphs()
    .map(([name, graph]) => [name, { kind: "graph", value: rewrite(graph) }] as const);
  return graphs.length === 0
    ? node
    : { ...node, attributes: new Attributes([...node.attributes.entries, ...graphs]) };
}

export function rewrite(graph: Graph): Graph {
  const start: Graph = { ...graph, nodes: graph.nodes.map(withRewrittenSubgraphs) };
  const result = REWRITES.reduce((current, step) => step(current), start);
  return {
    ...result,
    nodes: liveNodes(
      result.nodes,
      result.outputs.map(({ name }) => name),
    ),
  };
}
