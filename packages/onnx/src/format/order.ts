import { damaged, quoted } from "../errors.js";
import type { Node } from "./graph.js";
import { usesOf } from "./uses.js";

/** Puts each node after those that it needs. Nodes that are in such an order stay in it. */
export function inOrder(nodes: readonly Node[]): Node[] {
  const makers = new Map(nodes.flatMap((node) => node.outputs.map((name) => [name, node] as const)));
  const [begun, done] = [new Set<Node>(), new Set<Node>()];
  // A chain of nodes can be deeper than the call stack.
  const stack: { node: Node; needs: string[] }[] = [];
  const begin = (node: Node): void => {
    begun.add(node);
    stack.push({ node, needs: usesOf(node).reverse() });
  };
  for (const root of nodes) {
    if (!begun.has(root)) begin(root);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const name = top.needs.pop();
      if (name === undefined) {
        done.add(top.node);
        stack.pop();
        continue;
      }
      const maker = makers.get(name);
      if (!maker || done.has(maker)) continue;
      if (begun.has(maker))
        throw damaged(`the graph has a cycle: the value ${quoted(name)} depends on itself`);
      begin(maker);
    }
  }
  return [...done];
}
