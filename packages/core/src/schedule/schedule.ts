// From a graph to what a device must do. It is a pure function of the graph, the target and the policy, so a
// schedule can be kept, and run again on other memory.

import type { Graph } from "../graph/graph.js";
import { liveNodes } from "./dead-code.js";
import { fuse } from "./fusion.js";
import { Uses } from "./group.js";
import { itemOf, type ScheduleItem } from "./item.js";
import { planMemory, type MemoryPlan } from "./memory-plan.js";
import { fusePrologues } from "./prologue.js";
import { planNodes, type PolicyQuery, type ScheduleContext } from "./task.js";
import { independentStages } from "./window.js";

export interface Schedule extends MemoryPlan {
  /** The items of a stage are independent. There is at least one stage. */
  readonly stages: readonly (readonly ScheduleItem[])[];
  /** Otherwise each stage is one item, and a submission of its own. */
  readonly isWindowed: boolean;
  /** The graph's nodes that are not views. */
  readonly nodeCount: number;
  readonly queries: readonly PolicyQuery[];
}

export function windowCandidates({ isEager }: Pick<ScheduleContext, "isEager">): PolicyQuery["candidates"] {
  return isEager ? "SAMEBIT_EAGER is set" : [{}];
}

export function schedule(graph: Graph, context: ScheduleContext): Schedule {
  const candidates = windowCandidates(context);
  const working = graph.nodes.filter(({ effect }) => effect !== "views");
  const policies = [...new Set(working.map(({ call }) => call.policy))];
  const queries = policies.map((policy): PolicyQuery => ({ policy, optimisation: "window", candidates }));
  const isWindowed = policies.every((policy) => policy.consider("window", candidates).applied);

  const { tasks, buffers } = planNodes(graph, liveNodes(graph, queries), context);
  const uses = new Uses(tasks, buffers);
  const groups = fusePrologues(fuse(tasks, uses, context, queries), uses, buffers, context, queries);
  const items = groups.map((group) => itemOf(group, uses));

  const ordered = isWindowed ? independentStages(items, buffers) : items.map((item) => [item]);
  const stages = ordered.length > 0 ? ordered : [[]];
  const reuses = !context.target.capabilities.checksAccesses;
  const memory = planMemory(stages, buffers, graph.buffers.length, reuses);
  return { stages, isWindowed, nodeCount: working.length, queries, ...memory };
}

/** Stands in where scheduling has thrown. Its one item fails, so every result of the graph does. */
export function failedSchedule({ nodes, buffers }: Graph, error: unknown): Schedule {
  const plan = (): never => {
    throw error;
  };
  const items = nodes.slice(0, 1).map(({ call: { policy } }) => {
    return { key: "", plan, policy, inputs: [], outputs: [], words: [], nodes: [...nodes.keys()] };
  });
  const memory = planMemory([items], buffers, buffers.length, false);
  return { stages: [items], isWindowed: true, nodeCount: nodes.length, queries: [], ...memory };
}
