// Tasks that run as one, and pass their values from member to member without touching memory.

import { composePrograms, type ElementProgram } from "@samebit/generators";
import type { Snapshot } from "@samebit/policy";
import type { GraphBuffer, Operand } from "../graph/graph.js";
import { sameView } from "../graph/layout.js";
import type { ElementWork } from "../graph/work.js";
import type { ScheduleContext, Task } from "./task.js";

export interface Group {
  /** Planned work, where there is any, comes first. */
  readonly members: readonly Task[];
  readonly policy: Snapshot;
  /** One member's product may fuse with another's sum. */
  readonly contracts: boolean;
  /** By the input of its planned work: the elementwise group that is computed where that input is loaded. */
  readonly prologues?: readonly (Group | undefined)[];
}

/** The policy of a kernel that holds all these tasks. A call counts once, however many tasks it made. */
export function fusedPolicy(tasks: readonly Task[], { policy }: ScheduleContext): Snapshot {
  return policy.fuse([...new Set(tasks.map(({ call }) => call))].map((call) => call.policy));
}

/** Why planned work cannot run under the policy of a fused kernel. */
export function lostGrant({ work }: Task, policy: Snapshot, other: string): string | undefined {
  const lost = work.kind === "planned" ? work.needs?.find((grant) => !policy.has(grant)) : undefined;
  return lost && `${other} lacks the grant ${lost}, which the product relies on`;
}

export class Uses {
  readonly #buffers: readonly GraphBuffer[];
  readonly #readers = new Map<number, Task[]>();

  constructor(tasks: readonly Task[], buffers: readonly GraphBuffer[]) {
    this.#buffers = buffers;
    for (const task of tasks) {
      for (const { buffer } of task.inputs) {
        const readers = this.#readers.get(buffer);
        if (readers) readers.push(task);
        else this.#readers.set(buffer, [task]);
      }
    }
  }

  /** The members' outputs that the program, or a task that is not `among` these, can still read. */
  escaping(members: readonly Task[], among: readonly Task[] = members): Operand[] {
    const outputs = new Map<number, Operand>();
    for (const { order, outputs: written } of members) {
      const isOutside = (reader: Task): boolean => reader.order > order && !among.includes(reader);
      for (const output of written) {
        const { buffer } = output;
        if (this.#buffers[buffer]?.isWanted || this.#readers.get(buffer)?.findLast(isOutside))
          outputs.set(buffer, output);
      }
    }
    return [...outputs.values()];
  }

  /** Where dead code is kept, the last result is stored even so. */
  stored(members: readonly Task[]): readonly Operand[] {
    const outputs = this.escaping(members);
    return outputs.length > 0 ? outputs : (members.at(-1)?.outputs ?? []);
  }
}

/** A source numbers a value: the loaded operands come first, then each member's outputs in turn. */
export interface Wiring {
  readonly loaded: readonly Operand[];
  /** For each member. */
  readonly sources: readonly (readonly number[])[];
  /** The source of what a buffer holds after the last member. */
  readonly last: (operand: Operand) => number;
}

/** `first` are loaded whether or not a member reads them. */
export function wire(
  members: readonly Pick<Task, "inputs" | "outputs">[],
  first: readonly Operand[] = [],
): Wiring {
  const loaded = [...first];
  /** Members' results are numbered from the end for now, because the count of loaded operands is not yet known. */
  const latest = new Map<number, number>();
  let resultCount = 0;

  function sourceOf(operand: Operand): number {
    const known = latest.get(operand.buffer);
    if (known !== undefined) return known;
    const at = loaded.findIndex(
      ({ buffer, view }) => buffer === operand.buffer && sameView(view, operand.view),
    );
    return at >= 0 ? at : loaded.push(operand) - 1;
  }

  const found = members.map(({ inputs, outputs }) => {
    const sources = inputs.map(sourceOf);
    for (const { buffer } of outputs) latest.set(buffer, ~resultCount++);
    return sources;
  });
  const numbered = (source: number): number => (source < 0 ? loaded.length + ~source : source);
  return {
    loaded,
    sources: found.map((sources) => sources.map(numbered)),
    last: (operand) => numbered(sourceOf(operand)),
  };
}

/** The group's elementwise members as one program. The result of planned work is its first input. */
export function elementProgram(
  { members, contracts }: Group,
  outputs: readonly Operand[],
): { program: ElementProgram; loaded: readonly Operand[] } {
  const elements = members.filter(
    (task): task is Task & { work: ElementWork } => task.work.kind === "element",
  );
  const [first] = members;
  const { loaded, sources, last } = wire(elements, first?.work.kind === "planned" ? first.outputs : []);
  const program = composePrograms({
    inputs: loaded.map(({ view }) => view.type),
    members: elements.map(({ work }, at) => ({ program: work.program, sources: sources[at] ?? [] })),
    outputs: outputs.map(last),
    contract: contracts,
  });
  return { program, loaded };
}

/** The operands that members read before any member has written their buffer. */
export function loadedOperands(members: readonly Task[]): readonly Operand[] {
  return wire(members).loaded;
}

export function writesAny(members: readonly Task[], operands: readonly Operand[]): boolean {
  return members.some(({ outputs }) =>
    outputs.some((output) => operands.some(({ buffer }) => buffer === output.buffer)),
  );
}

/** One binding is left for scalars that spill. */
export function tooManyBindings(count: number, { target }: ScheduleContext): string | undefined {
  const { maxBindings } = target.capabilities.limits;
  return count + 1 > maxBindings
    ? `the fused kernel would need ${count + 1} buffers, and the device allows ${maxBindings}`
    : undefined;
}
