// Cuts a graph into steps: runs of instructions that make one schedule, and nodes that loop or branch on the host.

import { usesOf } from "../format/uses.js";
import type { Analysis, Instruction } from "./analysis.js";

export interface Step {
  /** Read back before it. */
  readonly reads: readonly string[];
  /** A `control` instruction is alone in its step. */
  readonly instructions: readonly Instruction[];
  /** What it takes from before it, apart from constants. */
  readonly inputs: readonly string[];
  /** The inputs whose values it takes from the host. Its trace holds only for those values. */
  readonly known: ReadonlySet<string>;
  /** What later steps and the graph's outputs need of it. */
  readonly outputs: readonly string[];
  /** What nothing needs after it. */
  readonly frees: readonly string[];
}

interface Cut {
  readonly reads: string[];
  readonly instructions: Instruction[];
}

export const isControl = ({ instructions }: Pick<Step, "instructions">): boolean =>
  instructions[0]?.mode === "control";

const givesKnown = ({ mode, operator }: Instruction): boolean =>
  mode === "fold" || Boolean(operator.givesKnown);

function cut({ instructions, constant }: Analysis, starts: ReadonlySet<Instruction>): Cut[] {
  const cuts: Cut[] = [];
  const [known, made] = [new Set<string>(), new Set<string>()];
  for (const instruction of instructions) {
    const reads = [...new Set(instruction.needs)].filter((name) => !known.has(name) && !constant(name));
    let last = cuts.at(-1);
    if (
      !last ||
      isControl(last) ||
      instruction.mode === "control" ||
      starts.has(instruction) ||
      reads.some((name) => made.has(name))
    ) {
      cuts.push((last = { reads: [], instructions: [] }));
      made.clear();
    }
    last.reads.push(...reads);
    last.instructions.push(instruction);
    for (const name of reads) known.add(name);
    for (const name of instruction.node.outputs) (givesKnown(instruction) ? known : made).add(name);
  }
  return cuts;
}

/** Each of `starts` begins a step, though nothing is read before it. */
export function stepsOf(analysis: Analysis, starts: ReadonlySet<Instruction> = new Set()): Step[] {
  const folded = new Set(analysis.instructions.filter(givesKnown).flatMap(({ node }) => node.outputs));
  const later = new Set(analysis.outputs);
  const steps = cut(analysis, starts)
    .reverse()
    .map(({ reads, instructions }): Step => {
      const made = new Set(instructions.flatMap(({ node }) => node.outputs));
      const used = new Set(instructions.flatMap(({ node }) => usesOf(node)));
      const inputs = [...used].filter((name) => !made.has(name) && !analysis.constant(name));
      const known = new Set([
        ...instructions.flatMap(({ needs }) => needs),
        ...inputs.filter((name) => folded.has(name)),
      ]);
      const outputs = [...made].filter((name) => later.has(name));
      const frees = inputs.filter((name) => !later.has(name));
      for (const name of inputs) later.add(name);
      return { reads, instructions, inputs, known, outputs, frees };
    });
  return steps.reverse();
}
