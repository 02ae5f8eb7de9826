// Reads an equation such as `bij,bjk->bik`, and checks it against its operands' shapes.

import { invalid } from "../../errors.js";
import { formatShape } from "../../graph/layout.js";

/** A letter, or `...n` for the axis that is n before the last of those under an ellipsis. */
export type Label = string;

export interface Equation {
  /** For each operand, the label of each axis. */
  readonly inputs: readonly (readonly Label[])[];
  readonly output: readonly Label[];
}

const ELLIPSIS = "...";
/** An equation can name only so much, and a long one is not worth quoting. */
const MAX_QUOTED = 80;

const isLetter = (label: Label): boolean => label.length === 1;
const ellipsisLabels = (count: number): Label[] =>
  Array.from({ length: count }, (_, at) => `${ELLIPSIS}${count - 1 - at}`);

type Refuse = (problem: string) => Error;

/** The letters before an ellipsis, and those after it where there is one. */
function partsOf(term: string, refuse: Refuse): [before: Label[], after: Label[] | undefined] {
  const [before = "", after, ...more] = term.split(ELLIPSIS);
  if (more.length > 0) throw refuse("a term has more than one `...`");
  const [stray] = /[^a-zA-Z]/u.exec(before + (after ?? "")) ?? [];
  if (stray !== undefined)
    throw refuse(`${JSON.stringify(stray)} is not a letter, nor part of \`...\` or of one \`->\``);
  return [Array.from(before), after === undefined ? undefined : Array.from(after)];
}

function inputLabels(term: string, shape: readonly number[], refuse: Refuse): Label[] {
  const [before, after] = partsOf(term, refuse);
  const named = before.length + (after?.length ?? 0);
  if (after ? named > shape.length : named !== shape.length)
    throw refuse(`a term has ${named} letters for an operand of ${formatShape(shape)}`);
  return [...before, ...ellipsisLabels(shape.length - named), ...(after ?? [])];
}

function outputLabels(term: string | undefined, used: readonly Label[], refuse: Refuse): Label[] {
  const unnamed = ellipsisLabels(new Set(used.filter((label) => !isLetter(label))).size);
  if (term === undefined) {
    const once = [...new Set(used)].filter((label) => used.indexOf(label) === used.lastIndexOf(label));
    return [...unnamed, ...once.filter(isLetter).sort()];
  }
  const [before, after] = partsOf(term, refuse);
  if (!after && unnamed.length > 0)
    throw refuse("the result needs a `...` for the axes that the operands' have");
  const labels = [...before, ...unnamed, ...(after ?? [])];
  for (const [at, label] of labels.entries()) {
    if (!used.includes(label)) throw refuse(`the result has ${label}, and no operand has`);
    if (labels.indexOf(label) < at) throw refuse(`the result has ${label} twice`);
  }
  return labels;
}

/** Within an operand a label has one length. Between operands a length of 1 stretches. */
function checkLengths(
  inputs: Equation["inputs"],
  shapes: readonly (readonly number[])[],
  refuse: Refuse,
): void {
  const lengths = new Map<Label, number>();
  for (const [operand, labels] of inputs.entries()) {
    for (const [axis, label] of labels.entries()) {
      const [length = 1, own = 1] = [axis, labels.indexOf(label)].map((at) => shapes[operand]?.[at]);
      const known = own === length && length !== 1 ? (lengths.get(label) ?? length) : own;
      if (known !== length)
        throw refuse(
          `${isLetter(label) ? label : "an axis of `...`"} has the lengths ${known} and ${length}`,
        );
      if (length !== 1) lengths.set(label, length);
    }
  }
}

export function parseEquation(text: string, shapes: readonly (readonly number[])[]): Equation {
  const refuse: Refuse = (problem) =>
    invalid("einsum", `in ${text.length > MAX_QUOTED ? "the equation" : JSON.stringify(text)}, ${problem}`);
  const bare = text.replaceAll(" ", "");
  const arrow = bare.indexOf("->");
  const terms = (arrow < 0 ? bare : bare.slice(0, arrow)).split(",");
  if (terms.length !== shapes.length)
    throw refuse(`the count of terms is ${terms.length}, and that of the operands is ${shapes.length}`);
  const inputs = terms.map((term, at) => inputLabels(term, shapes[at] ?? [], refuse));
  checkLengths(inputs, shapes, refuse);
  return {
    inputs,
    output: outputLabels(arrow < 0 ? undefined : bare.slice(arrow + 2), inputs.flat(), refuse),
  };
}
