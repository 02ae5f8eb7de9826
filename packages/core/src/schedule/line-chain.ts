// The `line-chain` optimisation: elementwise work, reductions and normalisations along one axis run as one
// kernel. Every member is seen as lines, `[outer, length, inner]`. An elementwise member has an element for each
// element of the lines, or one for each line.

import { elementCount, type LineChain, type LineMember } from "@samebit/generators";
import type { Optimisation } from "@samebit/policy";
import type { Operand } from "../graph/graph.js";
import { broadcastView, isDense, sameShape, sameView } from "../graph/layout.js";
import { reshapeForwards } from "../graph/reshape-view.js";
import { MISREAD, OVERWRITES } from "./epilogue.js";
import { loadedOperands, tooManyBindings, wire, writesAny, type Group, type Uses } from "./group.js";
import type { ScheduleContext, Task } from "./task.js";

/** Room for a norm that is written out, with a few operations on either side. */
const MAX_MEMBERS = 24;

export const isLineTask = ({ work }: Task): boolean =>
  work.kind === "reduction" || work.kind === "normalisation";

const linesOf = (members: readonly Task[]): readonly number[] =>
  members.find(isLineTask)?.inputs[0]?.view.shape ?? [];

/** The task with its inputs as whole lines, or `undefined` where its operands cannot be seen so. */
function asLines(task: Task, lines: readonly number[]): Task | undefined {
  const { work, inputs, outputs } = task;
  if (work.kind === "planned") return undefined;
  if (work.kind !== "element") return sameShape(linesOf([task]), lines) ? task : undefined;

  const count = elementCount(outputs[0]?.view.shape ?? []);
  const shape = count === elementCount(lines) ? lines : lines.with(1, 1);
  if (count !== elementCount(shape) || (shape !== lines && work.program.usesIndex)) return undefined;
  const reshape = (operands: readonly Operand[], spread: readonly number[]): Operand[] =>
    operands.flatMap(({ buffer, view }) => {
      const reshaped = reshapeForwards(view, shape);
      return reshaped ? { buffer, view: broadcastView(reshaped, spread) } : [];
    });
  const seen = { ...task, inputs: reshape(inputs, lines), outputs: reshape(outputs, shape) };
  return seen.inputs.length === inputs.length && seen.outputs.length === outputs.length ? seen : undefined;
}

/** Why the tasks, of which one at least works along lines, cannot run as one chain. */
export function lineChainObstacle(
  tasks: readonly Task[],
  uses: Uses,
  context: ScheduleContext,
): string | undefined {
  const lines = linesOf(tasks);
  if (tasks.length > MAX_MEMBERS) return `a chain holds at most ${MAX_MEMBERS} operations`;
  if (tasks.some(({ work }) => work.kind === "planned")) return "it already runs inside another producer";
  if (lines.includes(0)) return "the tensor is empty";
  const members = tasks.flatMap((task) => asLines(task, lines) ?? []);
  if (members.length < tasks.length) return "its operands do not lie along the same lines";

  const outputs = members.flatMap((member) => member.outputs);
  if (!outputs.every(({ view }) => isDense(view))) return "the consumer's output is not dense";
  const isMisread = ({ buffer, view }: Operand): boolean =>
    outputs.some(
      (output) =>
        output.buffer === buffer && !sameView(broadcastView(output.view, lines), broadcastView(view, lines)),
    );
  if (members.some(({ inputs }) => inputs.some(isMisread)) || outputs.some(isMisread)) return MISREAD;

  const loaded = loadedOperands(members);
  if (writesAny(members, loaded)) return OVERWRITES;
  const parameters = members.flatMap(({ work, inputs }) =>
    work.kind === "normalisation" ? inputs.slice(1) : [],
  );
  if (writesAny(members, parameters)) return "a norm's weight and bias must be stored";
  // The chain may bind a workspace too.
  return tooManyBindings(loaded.length + uses.stored(tasks).length + 1, context);
}

/** What the policy must allow. Elementwise work after one normalisation is an epilogue, and no more. */
export function lineChainOptimisations(members: readonly Task[]): Optimisation[] {
  const [first, ...rest] = members;
  const isEpilogue = first?.work.kind === "normalisation" && !rest.some(isLineTask);
  const feedsElements = members.some(
    ({ work, inputs }, at) => work.kind === "element" && writesAny(members.slice(0, at), inputs),
  );
  return isEpilogue ? ["epilogue"] : feedsElements ? ["line-chain", "epilogue"] : ["line-chain"];
}

function memberOf({ work, outputs }: Task, sources: readonly number[], length: number): LineMember[] {
  switch (work.kind) {
    case "element":
      return [{ ...work, sources, perLine: outputs[0]?.view.shape[1] !== length }];
    case "reduction":
      return [{ ...work, sources }];
    case "normalisation":
      return [{ kind: work.kind, form: work.form, sources }];
    case "planned":
      return [];
  }
}

function memberKey(member: LineMember): string {
  const sources = `(${member.sources.join()})`;
  switch (member.kind) {
    case "element":
      return `${member.program.key}${member.perLine ? " per line" : ""}${sources}`;
    case "reduction":
      return `${member.reduction} ${Object.values(member.stage ?? {}).join()}${sources}`;
    case "normalisation":
      return Object.values(member.form).join() + sources;
  }
}

/** For a group that has no obstacle. The key leaves out the views. */
export function lineChain(
  group: Group,
  stored: readonly Operand[],
): { chain: LineChain; key: string; loaded: readonly Operand[] } {
  const shape = linesOf(group.members);
  const tasks = group.members.flatMap((task) => asLines(task, shape) ?? []);
  const { loaded, sources, last } = wire(tasks);
  const members = tasks.flatMap((task, at) => memberOf(task, sources[at] ?? [], shape[1] ?? 1));
  const outputs = stored.map(last);
  const padded = tasks.flatMap(({ work }) =>
    work.kind === "normalisation" && work.padBytes > 0 ? work : [],
  )[0];
  return {
    loaded,
    key: `lines ${shape.join()} ${members.map(memberKey).join(";")} ${outputs.join()} ${String(group.contracts)}`,
    chain: {
      shape,
      inputs: loaded.map(({ view }) => view),
      members,
      outputs,
      contract: group.contracts,
      padBytes: padded?.padBytes,
      onPadLeftOut: padded?.onPadLeftOut,
    },
  };
}
