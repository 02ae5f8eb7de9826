// The `dead-code` optimisation: work that nothing can read is not run.

import type { Graph } from "../graph/graph.js";
import { sizeBytesOf } from "../graph/layout.js";
import type { PolicyQuery } from "./task.js";

/** The places of the nodes that must run, in order. */
export function liveNodes({ nodes, buffers }: Graph, queries: PolicyQuery[]): number[] {
  const isRead = buffers.map(({ isWanted }) => isWanted);
  const live: number[] = [];
  for (const [at, { inputs, outputs, effect, isChecked, call }] of [...nodes.entries()].reverse()) {
    if (effect === "views") continue;
    if (!isChecked && !outputs.some(({ buffer }) => isRead[buffer])) {
      queries.push({ policy: call.policy, optimisation: "dead-code", candidates: [{}] });
      if (call.policy.consider("dead-code", [{}]).applied) continue;
    }
    // A view that is written repeats no element, so one of the buffer's size hides all that came before.
    for (const { buffer, view } of effect === "writes" ? outputs : [])
      if (sizeBytesOf(view) === buffers[buffer]?.sizeBytes) isRead[buffer] = false;
    for (const { buffer } of inputs) isRead[buffer] = true;
    live.push(at);
  }
  return live.reverse();
}
