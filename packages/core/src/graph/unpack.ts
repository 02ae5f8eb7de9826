// The graph that rebuilds a tensor from its packed panels.

import { denseView, type Inverse } from "@samebit/generators";
import type { Snapshot } from "@samebit/policy";
import type { Graph, Operand, Primitive } from "./graph.js";

const allOf = (buffer: number, sizeBytes: number): Operand => ({
  buffer,
  view: denseView("i8", [sizeBytes]),
});

/** Its buffers are the panels and the result. `key` is that of the panels. */
export function unpackGraph(key: string, inverse: Inverse, panelBytes: number, policy: Snapshot): Graph {
  const primitive: Primitive = {
    name: "unpack",
    plan: ({ inputs, outputs }, planner) =>
      planner.add({ kind: "planned", key: `unpack ${key}`, plan: () => inverse.plan() }, inputs, outputs),
  };
  const [inputs, outputs] = [[allOf(0, panelBytes)], [allOf(1, inverse.sizeBytes)]];
  const call = { policy, origin: undefined, isTraced: false };
  return {
    nodes: [{ primitive, attributes: {}, inputs, outputs, effect: "writes", words: [], call }],
    buffers: [
      { sizeBytes: panelBytes, isNew: false, isWanted: true },
      { sizeBytes: inverse.sizeBytes, isNew: true, isWanted: true },
    ],
  };
}
