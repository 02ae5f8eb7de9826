// A decoder's cache has a new length at each token, and would have the whole model traced and planned again.
//
// Only its attention sees that length. So where two traces in a row differ in a small part of a step, the step is cut
// around that part. The other pieces then replay, and the layers' attention, being alike, is traced once for all.
// Every piece is still checked against its shapes, so a poor cut costs only time.

import { usesOf } from "../format/uses.js";
import { elementCount, isSequence, type Value } from "../values/value.js";
import { MAX_SMALL_ELEMENTS, type Analysis, type Instruction } from "./analysis.js";
import type { Step } from "./steps.js";
import type { Lookup } from "./trace.js";

/** A step of fewer instructions is traced quickly enough. */
const MIN_INSTRUCTIONS = 32;

const textOf = (item: unknown): string => (Object.is(item, -0) ? "-0" : String(item));

function describe(value: Value | undefined): string {
  if (isSequence(value)) return `(${value.map(describe).join(" ")})`;
  if (!value) return "";
  const data = value.data && value.data.length <= MAX_SMALL_ELEMENTS ? value.data : [];
  return `${value.type}[${value.shape.join()}]${Array.from<number | bigint, string>(data, textOf).join()}`;
}

/** By instruction: what its trace depended on. */
export const signaturesOf = ({ instructions }: Step, lookup: Lookup, { constant }: Analysis): string[] =>
  instructions.length < MIN_INSTRUCTIONS
    ? []
    : instructions.map(({ node }) =>
        usesOf(node)
          .map((name) => (constant(name) ? "" : describe(lookup(name))))
          .join(";"),
      );

const usesWeights = ({ node }: Instruction, { constant }: Analysis): boolean =>
  node.inputs.some((name) => elementCount(constant(name)?.shape ?? []) > MAX_SMALL_ELEMENTS);

/** The instructions that should begin new steps. None where most of the work changed. */
export function piecesOf(
  { instructions }: Step,
  before: readonly string[],
  now: readonly string[],
  analysis: Analysis,
): Instruction[] {
  const spans: { from: number; to: number }[] = [];
  let isOpen = false;
  let [steadyCount, changedCount] = [0, 0];
  for (const [at, instruction] of instructions.entries()) {
    const [hasChanged, isHeavy] = [before[at] !== now[at], usesWeights(instruction, analysis)];
    const last = spans.at(-1);
    if (hasChanged && isOpen && last) last.to = at + 1;
    else if (hasChanged) spans.push({ from: at, to: at + 1 });
    isOpen = hasChanged || (isOpen && !isHeavy);
    if (isHeavy && hasChanged) changedCount++;
    else if (isHeavy) steadyCount++;
  }
  if (steadyCount <= changedCount) return [];
  return spans.flatMap(({ from, to }) => [instructions[from] ?? [], instructions[to] ?? []].flat());
}

/** Steps with equal keys trace alike. `identify` numbers the objects that count only as themselves. */
export function keyOf(
  { inputs, known, instructions, outputs }: Step,
  constants: Lookup,
  identify: (object: object) => number,
): string {
  const places = new Map(
    [...inputs, ...instructions.flatMap(({ node }) => node.outputs.filter(Boolean))].map((name, at) => [
      name,
      at,
    ]),
  );
  const constantKey = (value: Value | undefined): string =>
    !value || isSequence(value) || (value.data && value.data.length <= MAX_SMALL_ELEMENTS)
      ? describe(value)
      : `#${identify(value)}`;
  const nodes = instructions.map(({ node, operator, mode, subgraphs }) => {
    if (subgraphs.size > 0 || operator.isRandom) return identify(node);
    const attributes = [...node.attributes.entries].map(([name, { kind, value }]) => [
      name,
      kind,
      kind === "tensor" ? constantKey(value) : [value].flat().map(textOf),
    ]);
    const given = node.inputs.map((name) => places.get(name) ?? constantKey(constants(name)));
    return [node.domain, node.opType, node.opset, mode, attributes, given, node.outputs.map(Boolean)];
  });
  return JSON.stringify([
    inputs.map((name) => known.has(name)),
    nodes,
    outputs.map((name) => places.get(name)),
  ]);
}
