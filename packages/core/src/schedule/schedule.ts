// From a graph to what a device must do. It is a pure function of the graph, the target and the policy, so a
// schedule can be kept, and run again on other memory.

import type { Graph } from "../graph/graph.js";
import { liveNodes } from "./dead-code.js";
import { fuse } from "./fusion.js";
import { Uses } from "./group.js";
import { itemOf, type ScheduleItem } from "./item.js";
import { planMemory, type MemoryPlan } from "./memory-plan.js";
import { fusePrologues } from "./prologue.js";
import { planNodes, type Question, type Setting } from "./task.js";
import { independentStages } from "./window.js";

export interface Schedule extends MemoryPlan {
  /** The items of a stage are independent. There is at least one stage. */
  readonly stages: readonly (readonly ScheduleItem[])[];
  /** Otherwise each stage is one item, and a submission of its own. */
  readonly isWindowed: boolean;
  /** The graph's nodes that are not views. */
  readonly nodeCount: number;
  readonly questions: readonly Question[];
}

export function windowCandidates({ isEager }: Pick<Setting, "isEager">): Question["candidates"] {
  return isEager ? "SAMEBIT_EAGER is set" : [{}];
}

export function schedule(graph: Graph, setting: Setting): Schedule {
  const candidates = windowCandidates(setting);
  const working = graph.nodes.filter(({ effect }) => effect !== "views");
  const policies = [...new Set(working.map(({ call }) => call.policy))];
  const questions = policies.map((policy): Question => ({ policy, optimisation: "window", candidates }));
  const isWindowed = policies.every((policy) => policy.consider("window", candidates).applied);

  const { tasks, buffers } = planNodes(graph, liveNodes(graph, questions), setting);
  const uses = new Uses(tasks, buffers);
  const groups = fusePrologues(fuse(tasks, uses, setting, questions), uses, buffers, setting, questions);
  const items = groups.map((group) => itemOf(group, uses));

  const ordered = isWindowed ? independentStages(items, buffers) : items.map((item) => [item]);
  const stages = ordered.length > 0 ? ordered : [[]];
  const reuses = !setting.target.capabilities.checksAccesses;
  const memory = planMemory(stages, buffers, graph.buffers.length, reuses);
  return { stages, isWindowed, nodeCount: working.length, questions, ...memory };
}
