// The `prologue` optimisation: an elementwise group whose result only one product reads is computed where that
// product loads it. It runs after the other fusions, so work that can be an epilogue is one.

import { runsBackwards } from "@samebit/generators";
import { isDense, sizeBytesOf } from "../graph/layout.js";
import type { GraphBuffer } from "../graph/graph.js";
import { fusedPolicy, loadedOperands, lostGrant, writesAny, type Group, type Uses } from "./group.js";
import { fusedWork, storedBy } from "./item.js";
import type { PolicyQuery, ScheduleContext, Task } from "./task.js";

const isElementwise = ({ members }: Group): boolean => members.every(({ work }) => work.kind === "element");

/** Why the group cannot wait until the product runs, and leave its result unstored. `between` ends with the product's own. */
function obstacleInGraph(
  { members }: Group,
  product: Task,
  between: readonly Group[],
  uses: Uses,
  buffers: readonly GraphBuffer[],
): string | undefined {
  const loaded = loadedOperands(members);
  const outputs = members.flatMap((member) => member.outputs);
  const inputCount = product.work.kind === "planned" ? (product.work.prologues?.inputCount ?? 0) : 0;
  if (
    uses.escaping(members, [...members, product]).length > 0 ||
    writesAny(members, product.inputs.slice(inputCount))
  )
    return "something else can read the operand, or a step on the way to it";
  if (!outputs.every(({ buffer, view }) => isDense(view) && sizeBytesOf(view) === buffers[buffer]?.sizeBytes))
    return "the operand is written in parts";
  if (loaded.length === 0 || members.some(({ work }) => work.kind === "element" && work.program.usesIndex))
    return "the operand is not computed from other tensors alone";
  if (loaded.some(({ view }) => runsBackwards(view))) return "the operand is computed from a reversed view";
  return writesAny([...members, ...between.flatMap((group) => group.members)], loaded)
    ? "what the operand is computed from changes before the product"
    : undefined;
}

export function fusePrologues(
  given: readonly Group[],
  uses: Uses,
  buffers: readonly GraphBuffer[],
  context: ScheduleContext,
  queries: PolicyQuery[],
): Group[] {
  const absorbed = new Set<Group>();
  /** The place of the group that last wrote each buffer. */
  const writers = new Map<number, number>();

  function withPrologues(alone: Group, place: number): Group {
    const [product] = alone.members;
    const loads = product?.work.kind === "planned" ? product.work.prologues : undefined;
    if (!product || !loads || context.isEager) return alone;
    const sources = product.inputs.slice(0, loads.inputCount).map(({ buffer }) => writers.get(buffer) ?? -1);

    let group = alone;
    for (const source of new Set(sources)) {
      const before = given[source];
      if (!before || !isElementwise(before)) continue;
      const prologues = sources.map((other, at) => (other === source ? before : group.prologues?.[at]));
      const tasks = [...prologues.flatMap((one) => one?.members ?? []), ...alone.members];
      const policy = fusedPolicy(tasks, context);
      const joined = { ...group, policy, prologues };
      const planningObstacle = (): string | undefined => {
        const parts = fusedWork(joined, product, storedBy(joined, uses));
        return parts
          ? loads.obstacle(context.target, parts.fused)
          : "no strides lead from the product's view to the operand's source";
      };
      const why =
        lostGrant(product, policy, "the operand") ??
        obstacleInGraph(before, product, given.slice(source + 1, place + 1), uses, buffers) ??
        planningObstacle();
      queries.push({ policy, optimisation: "prologue", candidates: why ?? [{}] });
      if (!policy.consider("prologue", why ?? [{}]).applied) continue;
      group = joined;
      absorbed.add(before);
    }
    return group;
  }

  const groups = given.map((group, place) => {
    const fused = withPrologues(group, place);
    for (const { outputs } of group.members) for (const { buffer } of outputs) writers.set(buffer, place);
    return fused;
  });
  return groups.filter((group) => !absorbed.has(group));
}
