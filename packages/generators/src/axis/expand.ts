// Turns a chain's members into the nodes of a graph.

import { argumentWords } from "../elementwise/program.js";
import { pick } from "../lists.js";
import type { Target } from "../plan.js";
import type { LineChain, LineMember } from "./chain.js";
import { inputsOf, isMap, joinMaps, mapNode, nodesFor } from "./graph.js";
import type { LineNode, Value } from "./graph.js";
import { normalisationNodes } from "./normalisers.js";
import { reductionNode } from "./catalogue.js";

/** With a result and spilled scalars, a node of this many sources fits every device's bindings. */
const MOST_JOINED_SOURCES = 6;

export interface Graph {
  readonly inputs: readonly Value[];
  readonly nodes: readonly LineNode[];
  readonly outputs: readonly Value[];
}

/**
 * Joins each of the `members` to the one that alone reads it. Contraction happens only inside a node, so a
 * value that several passes compute has the same bits in each.
 */
function contracted({ nodes, outputs }: Graph, members: Set<LineNode>): LineNode[] {
  let joined = [...nodes];
  for (const at of nodes.keys()) {
    const node = pick(joined, at);
    const [reader, ...others] = joined.filter(({ sources }) =>
      sources.some((one) => node.results.includes(one)),
    );
    if (!reader || others.length > 0 || node.results.some((value) => outputs.includes(value))) continue;
    const pair = [node, reader].filter(isMap).filter((one) => members.has(one));
    const [first, second] = pair;
    if (!second || first?.perLine !== second.perLine || inputsOf(pair).length > MOST_JOINED_SOURCES) continue;
    const whole = joinMaps(pair, reader.results, true);
    members.add(whole);
    joined = joined.with(joined.indexOf(reader), whole);
  }
  return nodesFor(joined, outputs);
}

export function graphOf(chain: LineChain, { arithmetic }: Target): Graph {
  const length = pick(chain.shape, 1);
  const inputs = chain.inputs.map(({ type, strides }) => ({
    type,
    perLine: length === 1 || strides[1] === 0,
  }));
  const values: Value[] = [...inputs];
  const elements = new Set<LineNode>();
  let wordCount = 0;

  function nodesOf(member: LineMember): LineNode[] {
    const sources = member.sources.map((source) => pick(values, source));
    switch (member.kind) {
      case "element": {
        const { program, perLine } = member;
        const words = program.arguments.flatMap((type) => argumentWords(type, 0)).map(() => wordCount++);
        const node = mapNode(program, sources, { perLine, words });
        elements.add(node);
        return [node];
      }
      case "reduction": {
        const whole = { type: pick(sources, 0).type, count: length, isFirst: true, isLast: true };
        return [reductionNode(member.reduction, member.stage ?? whole, sources, arithmetic)];
      }
      case "normalisation":
        return normalisationNodes(member.form, sources, length, arithmetic);
    }
  }

  const all = chain.members.flatMap((member) => {
    const own = nodesOf(member);
    values.push(...pick(own, -1).results);
    return own;
  });
  const outputs = chain.outputs.map((source) => pick(values, source));
  const graph = { inputs, nodes: nodesFor(all, outputs), outputs };
  return chain.contract ? { ...graph, nodes: contracted(graph, elements) } : graph;
}
