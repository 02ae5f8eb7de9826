// Turns a group of tasks into one unit, whose values pass from member to member without touching memory.

import { composePrograms } from "@samebit/generators";
import type { Snapshot } from "@samebit/policy";
import type { Storage } from "../memory/storage.js";
import { sameView, type Operand, type Task, type Unit } from "./task.js";

/** The outputs that a tensor, or work outside the group, can still read. */
export function storedOutputs(members: readonly Task[]): Operand[] {
  const uses = new Map<Storage, number>();
  for (const { inputs, outputs } of members) {
    for (const { storage } of [...inputs, ...outputs]) uses.set(storage, (uses.get(storage) ?? 0) + 1);
  }
  const outputs = new Map(
    members.flatMap((member) => member.outputs).map((output) => [output.storage, output]),
  );
  const last = members.at(-1)?.outputs[0]?.storage;
  // The last result is stored even if nobody wants it, so that the unit is never empty.
  return [...outputs.values()].filter(
    ({ storage }) => storage === last || storage.references > (uses.get(storage) ?? 0),
  );
}

export function fuseTasks(members: readonly Task[], policy: Snapshot, contract: boolean): Unit {
  const producer = members.find(({ work }) => work.kind === "planned");
  const loaded: Operand[] = [...(producer?.outputs ?? [])];
  /** Members' results are numbered from the end for now, because the count of inputs is not yet known. */
  const latest = new Map<Storage, number>();
  let results = 0;

  function sourceOf(operand: Operand): number {
    const known = latest.get(operand.storage);
    if (known !== undefined) return known;
    const at = loaded.findIndex(
      ({ storage, view }) => storage === operand.storage && sameView(view, operand.view),
    );
    return at >= 0 ? at : loaded.push(operand) - 1;
  }

  const calls = members.flatMap(({ work, inputs, outputs }) => {
    if (work.kind !== "element") return [];
    const sources = inputs.map(sourceOf);
    for (const { storage } of outputs) latest.set(storage, ~results++);
    return { program: work.program, sources };
  });
  const outputs = storedOutputs(members);
  const stored = outputs.map(sourceOf);
  const number = (source: number): number => (source < 0 ? loaded.length + ~source : source);
  const program = composePrograms({
    inputs: loaded.map(({ view }) => view.type),
    members: calls.map((call) => ({ program: call.program, sources: call.sources.map(number) })),
    outputs: stored.map(number),
    contract,
  });

  const common = { members, policy, outputs, words: members.flatMap(({ words }) => words) };
  const planWith = producer?.work.kind === "planned" ? producer.work.planWith : undefined;
  if (producer?.work.kind !== "planned" || !planWith)
    return { ...common, inputs: loaded, work: { kind: "element", program } };
  const others = loaded.slice(1);
  const consumer = { program, inputs: others.map(({ view }) => view) };
  return {
    ...common,
    inputs: [...producer.inputs, ...others],
    work: {
      kind: "planned",
      key: `${producer.work.key}+${program.key}`,
      plan: (target) => planWith(target, consumer),
    },
  };
}
