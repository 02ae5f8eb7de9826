// The `epilogue` optimisation: which elementwise tasks run inside the tasks that feed them.
//
// Tasks are taken in program order. A group stays open while nothing outside it has read what it writes
// or written what it touches; an open group can therefore be delayed to the place of a task that joins it.

import type { Limits } from "@samebit/kernel/ir";
import { runsBackwards } from "@samebit/generators";
import type { Policy, Snapshot } from "@samebit/policy";
import type { Storage } from "../memory/storage.js";
import { fuseTasks, storedOutputs } from "./fused-unit.js";
import { sameView, type Operand, type Task, type Unit } from "./task.js";

/** Longer chains gain little, and each distinct one is a compile. */
const MAX_MEMBERS = 16;

interface Group {
  readonly members: readonly Task[];
  readonly policy: Snapshot;
  open: boolean;
}

export interface FusionContext {
  readonly policy: Policy;
  readonly deviceId: string;
  readonly limits: Limits;
}

const operandsOf = ({ inputs, outputs }: Task): Operand[] => [...inputs, ...outputs];
const writes = (task: Task, storage: Storage): boolean =>
  task.outputs.some((output) => output.storage === storage);

/** Why the tasks cannot run as one kernel, element by element. */
function obstacle(members: readonly Task[], { maxBindings }: Limits): string | undefined {
  const [first, ...consumers] = members;
  const product = first?.outputs[0];
  if (!first || !product) return "the producer stores nothing";
  if (members.length > MAX_MEMBERS) return `a chain holds at most ${MAX_MEMBERS} operations`;
  if (consumers.some(({ work }) => work.kind === "planned")) return "it already runs inside another producer";
  if (first.work.kind === "planned" && !first.work.planWith) return "the producer takes no epilogue";

  const shape = product.view.shape.join();
  const outputs = members.flatMap((member) => member.outputs);
  const elementwise = members.flatMap((member) => (member.work.kind === "element" ? operandsOf(member) : []));
  const misread = ({ storage, view }: Operand): boolean =>
    view.shape.join() !== shape ||
    outputs.some((output) => output.storage === storage && !sameView(output.view, view));
  if (elementwise.some(misread))
    return "the consumer does not read each element where the producer stores it";

  const isWritten = ({ storage }: Operand): boolean => outputs.some((output) => output.storage === storage);
  const loaded = members.flatMap((member, at) =>
    member.inputs.filter(({ storage }) => !members.slice(0, at).some((earlier) => writes(earlier, storage))),
  );
  if (first.work.kind === "planned") {
    if (loaded.some(isWritten)) return "the consumer writes in place over what the fused kernel reads";
    if (loaded.some(({ view }) => runsBackwards(view))) return "the consumer reads a reversed view";
    const dense = ({ view }: Operand): boolean =>
      view.offset === 0 && view.strides.join() === product.view.strides.join();
    if (!outputs.every(dense)) return "the consumer's output is not dense";
  }
  // One binding is left for scalars that spill, and one for a producer's workspace.
  const own = first.work.kind === "planned" ? 1 + (first.work.extraBindings ?? 0) : 0;
  const bindings = loaded.length + storedOutputs(members).length + 1 + own;
  return bindings > maxBindings
    ? `the fused kernel would need ${bindings} buffers, and the device allows ${maxBindings}`
    : undefined;
}

function join(groups: readonly Group[], task: Task, context: FusionContext): Group | undefined {
  // A planned producer comes first. Open groups are independent, so their order is free.
  const ordered = groups.toSorted(
    (a, b) => Number(b.members[0]?.work.kind === "planned") - Number(a.members[0]?.work.kind === "planned"),
  );
  const members = [...ordered.flatMap((group) => group.members), task];
  const policy = context.policy.fuse(members.map((member) => member.policy));
  const producer = members[0]?.work;
  const lost = producer?.kind === "planned" ? producer.needs?.find((grant) => !policy.has(grant)) : undefined;
  const why = lost ? `the consumer lacks the producer's grant ${lost}` : obstacle(members, context.limits);
  if (why === undefined && policy.consider("epilogue", [{}]).applied) return { members, policy, open: true };
  policy.decide("epilogue", context.deviceId, why ?? [{}]);
  return undefined;
}

/** Field by field, since a spread is several times slower, and this runs for every launch. */
function alone(task: Task): Unit {
  const { policy, work, inputs, outputs, words, stack } = task;
  return { policy, work, inputs, outputs, words, stack, members: [task] };
}

export function fuse(tasks: readonly Task[], context: FusionContext): Unit[] {
  const written = new Set<Storage>();
  for (const { outputs } of tasks) for (const { storage } of outputs) written.add(storage);
  const isConsumer = ({ work, inputs }: Task): boolean =>
    work.kind === "element" && inputs.some(({ storage }) => written.has(storage));
  if (!tasks.some(isConsumer)) return tasks.map(alone);

  const groups = new Set<Group>();
  /** The open groups that read or write each storage. */
  const touching = new Map<Storage, Set<Group>>();
  const openOn = (storage: Storage): Group[] => [...(touching.get(storage) ?? [])].filter(({ open }) => open);

  for (const task of tasks) {
    const feeding = new Set(
      task.inputs.flatMap(({ storage }) =>
        openOn(storage).filter(({ members }) => members.some((member) => writes(member, storage))),
      ),
    );
    const conflicting = new Set([...feeding, ...task.outputs.flatMap(({ storage }) => openOn(storage))]);
    let group: Group = { members: [task], policy: task.policy, open: true };
    const absorbed: Group[] = [];
    for (const candidate of task.work.kind === "element" ? feeding : []) {
      const joined = join([...absorbed, candidate], task, context);
      if (!joined) continue;
      group = joined;
      absorbed.push(candidate);
    }
    for (const other of conflicting) other.open = false;
    for (const other of absorbed) groups.delete(other);
    groups.add(group);
    for (const { storage } of group.members.flatMap(operandsOf)) {
      touching.set(storage, (touching.get(storage) ?? new Set<Group>()).add(group));
    }
  }

  return [...groups].map(({ members, policy }) => {
    const [only] = members;
    if (only && members.length === 1) return alone(only);
    const ways = [{ needs: ["cross-kernel-contraction" as const] }, { needs: [] }];
    const decision = policy.decide("epilogue", context.deviceId, ways);
    return fuseTasks(members, policy, decision.applied && decision.way.needs.length > 0);
  });
}
