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
  /** What later steps need of it. The last step gives the graph's outputs instead. */
  readonly outputs: readonly string[];
  /** What no later step needs. */
  readonly frees: readonly string[];
}

interface Cut {
  readonly reads: string[];
  readonly instructions: Instruction[];
}

export const isControl = ({ instructions }: Pick<Step, "instructions">): boolean =>
  instructions[0]?.mode === "control";

function cut({ instructions, demands, constant }: Analysis): Cut[] {
  let last: Cut = { reads: demands.filter((name) => !constant(name)), instructions: [] };
  const cuts = [last];
  const made = new Set<string>();
  const startCut = (): void => {
    cuts.push((last = { reads: [], instructions: [] }));
    made.clear();
  };
  const known = new Set(last.reads);
  for (const instruction of instructions) {
    const { node, operator, mode, needs } = instruction;
    const reads = [...new Set(needs)].filter((name) => !known.has(name) && !constant(name));
    if (last.instructions.length > 0 && (mode === "control" || reads.some((name) => made.has(name))))
      startCut();
    last.reads.push(...reads);
    last.instructions.push(instruction);
    for (const name of reads) known.add(name);
    for (const name of node.outputs) (mode === "fold" || operator.givesKnown ? known : made).add(name);
    if (mode === "control") startCut();
  }
  return cuts;
}

export function stepsOf(analysis: Analysis): Step[] {
  const cuts = cut(analysis);
  const later = new Set<string>();
  const steps = cuts.toReversed().map(({ reads, instructions }, fromEnd): Step => {
    const made = new Set(instructions.flatMap(({ node }) => node.outputs));
    const used = [
      ...reads,
      ...instructions.flatMap(({ node }) => usesOf(node)),
      ...(fromEnd === 0 ? analysis.outputs : []),
    ];
    const inputs = [...new Set(used)].filter((name) => !made.has(name) && !analysis.constant(name));
    const known = new Set(instructions.flatMap(({ needs }) => needs));
    const outputs = fromEnd === 0 ? analysis.outputs : [...made].filter((name) => later.has(name));
    const frees = inputs.filter((name) => !later.has(name));
    for (const name of inputs) later.add(name);
    return { reads, instructions, inputs, known, outputs, frees };
  });
  return steps.reverse();
}
