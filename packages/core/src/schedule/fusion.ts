// Gathers tasks into groups, by the `epilogue` and `line-chain` optimisations.
//
// Tasks are taken in program order. A group stays open while nothing outside it has read what it writes
// or written what it touches; an open group can therefore be delayed to the place of a task that joins it.

import type { Optimisation, Snapshot } from "@samebit/policy";
import { epilogueObstacle } from "./epilogue.js";
import { fusedPolicy, lostGrant, writesAny, type Group, type Uses } from "./group.js";
import { isLineTask, lineChainObstacle, lineChainOptimisations } from "./line-chain.js";
import type { Question, Setting, Task } from "./task.js";

const CONTRACTION = [{ needs: ["cross-kernel-contraction"] }, { needs: [] }] as const;

interface Draft {
  readonly members: readonly Task[];
  readonly policy: Snapshot;
  isOpen: boolean;
}

function optimisationsOf(members: readonly Task[]): Optimisation[] {
  return members.some(isLineTask) ? lineChainOptimisations(members) : ["epilogue"];
}

const hasPlannedWork = ({ members }: Draft): number => Number(members[0]?.work.kind === "planned");

export function fuse(tasks: readonly Task[], uses: Uses, setting: Setting, questions: Question[]): Group[] {
  function join(drafts: readonly Draft[], task: Task): Draft | undefined {
    // Open groups are independent, so their order is free.
    const ordered = drafts.toSorted((a, b) => hasPlannedWork(b) - hasPlannedWork(a));
    const members = [...ordered.flatMap((draft) => draft.members), task];
    const policy = fusedPolicy(members, setting);
    const obstacle = members.some(isLineTask) ? lineChainObstacle : epilogueObstacle;
    const why = lostGrant(members[0] ?? task, policy, "the consumer") ?? obstacle(members, uses, setting);
    const optimisation = optimisationsOf(members).find((name) => !policy.consider(name, why ?? [{}]).applied);
    if (!optimisation) return { members, policy, isOpen: true };
    questions.push({ policy, optimisation, candidates: why ?? [{}] });
    return undefined;
  }

  function finish({ members, policy }: Draft): Group {
    if (members.length === 1) return { members, policy, contracts: false };
    const optimisations = optimisationsOf(members);
    for (const optimisation of optimisations)
      questions.push({ policy, optimisation, candidates: optimisation === "epilogue" ? CONTRACTION : [{}] });
    const contracts = optimisations.includes("epilogue") && policy.has("cross-kernel-contraction");
    return { members, policy, contracts };
  }

  const drafts = new Set<Draft>();
  /** The open groups that read or write each buffer. */
  const touching = new Map<number, Draft[]>();
  const openOn = ({ buffer }: { buffer: number }): Draft[] =>
    touching.get(buffer)?.filter(({ isOpen }) => isOpen) ?? [];

  for (const task of tasks) {
    const feeding = new Set(
      task.inputs.flatMap((input) => openOn(input).filter(({ members }) => writesAny(members, [input]))),
    );
    const conflicting = [...feeding, ...task.outputs.flatMap(openOn)];

    let draft: Draft = { members: [task], policy: task.call.policy, isOpen: true };
    const absorbed: Draft[] = [];
    for (const candidate of task.work.kind === "planned" || setting.isEager ? [] : feeding) {
      // No planned work can run inside a chain, so there is nothing to explain.
      if (isLineTask(task) && hasPlannedWork(candidate)) continue;
      const joined = join([...absorbed, candidate], task);
      if (!joined) continue;
      draft = joined;
      absorbed.push(candidate);
    }

    for (const other of conflicting) other.isOpen = false;
    for (const other of absorbed) drafts.delete(other);
    drafts.add(draft);
    const buffers = new Set(
      draft.members.flatMap(({ inputs, outputs }) => [...inputs, ...outputs].map(({ buffer }) => buffer)),
    );
    for (const buffer of buffers) touching.set(buffer, [...openOn({ buffer }), draft]);
  }
  return [...drafts].map(finish);
}
