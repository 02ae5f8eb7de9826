// NumPy's square brackets, made of slices, a reshape and at most one gather.

import { invalid } from "../../errors.js";
import { formatShape } from "../../graph/layout.js";
import { DTYPES } from "../../memory/host-data.js";
import { isTensor, type Tensor } from "../../tensor/tensor.js";
import { defineComposite } from "../define.js";
import { gather, reshape, slice, transpose, type SliceRange } from "../layout/index.js";

/**
 * A position, which drops its axis; Python's own text, such as `"1:-1"`, `"::-1"`, `"..."` or `":, 13"`; `null` for a
 * new axis; or a list or an i32 tensor of positions.
 */
export type Index = number | string | null | readonly number[] | Tensor<"i32">;

type Picks = readonly number[] | Tensor<"i32">;

type Term =
  | { readonly kind: "position"; readonly position: number }
  | { readonly kind: "range"; readonly range: SliceRange }
  | { readonly kind: "picks"; readonly picks: Picks }
  | { readonly kind: "new" }
  | { readonly kind: "ellipsis" };

const WHOLE: Term = { kind: "range", range: {} };

const refuse = (problem: string): Error => invalid("at", problem);

function parseTerm(text: string): Term {
  if (text === "...") return { kind: "ellipsis" };
  if (text === "None") return { kind: "new" };
  const parts = text.split(":").map((part) => part.trim());
  if (text === "" || parts.length > 3 || !parts.every((part) => /^([-+]?\d{1,15})?$/.test(part)))
    throw refuse(
      `${JSON.stringify(text.slice(0, 40))} is not a position, a range such as "1:5:2", "..." or "None"`,
    );
  const [start, end, step] = parts.map((part) => (part === "" ? undefined : Number(part)));
  if (step === 0) throw refuse("a range's step must not be 0");
  return parts.length > 1
    ? { kind: "range", range: { start, end, step } }
    : { kind: "position", position: start ?? 0 };
}

function termsOf(index: unknown): Term[] {
  if (typeof index === "string") return index.split(",").map((text) => parseTerm(text.trim()));
  if (index === null) return [{ kind: "new" }];
  if (Number.isSafeInteger(index)) return [{ kind: "position", position: index as number }];
  if (isTensor(index) && index.dtype === "bool")
    throw refuse("a mask would give a shape that only the device knows; use `where`");
  if (isTensor(index) && index.dtype !== "i32")
    throw refuse(`a tensor of positions must be i32, not ${index.dtype}`);
  if (isTensor(index) || (Array.isArray(index) && Array.from(index).every(Number.isSafeInteger)))
    return [{ kind: "picks", picks: index as Picks }];
  throw refuse(
    'an index is a whole number, text such as "1:3", null, or a list or an i32 tensor of positions',
  );
}

/** With the axes that it leaves out made whole. The ellipsis stays, since it parts its neighbours even when empty. */
function completed(terms: readonly Term[], shape: readonly number[]): Term[] {
  const count = (kind: Term["kind"]): number => terms.filter((term) => term.kind === kind).length;
  const named = count("position") + count("range") + count("picks");
  if (named > shape.length) throw refuse(`${named} indices are too many for ${formatShape(shape)}`);
  if (count("ellipsis") > 1) throw refuse('only one index may be "..."');
  if (count("picks") > 1) throw refuse("only one index may be a list or a tensor; see `takeAlongAxis`");
  const ellipsis = terms.findIndex(({ kind }) => kind === "ellipsis");
  const rest = Array.from({ length: shape.length - named }, () => WHOLE);
  return terms.toSpliced(ellipsis < 0 ? terms.length : ellipsis, 0, ...rest);
}

function checkPosition(position: number, axis: number, length: number): number {
  if (position >= -length && position < length) return position < 0 ? position + length : position;
  throw refuse(`index ${position} is out of range for axis ${axis}, whose length is ${length}`);
}

/** NumPy puts the picked axes first where anything stands between the list and a position. */
function picksGoFirst(terms: readonly Term[]): boolean {
  const isAdvanced = ({ kind }: Term): boolean => kind === "position" || kind === "picks";
  return !terms.slice(terms.findIndex(isAdvanced), terms.findLastIndex(isAdvanced)).every(isAdvanced);
}

function indexed(x: Tensor, indices: readonly unknown[]): Tensor {
  const terms = completed(indices.flatMap(termsOf), x.shape);
  const ranges = terms
    .filter((term) => term.kind !== "new" && term.kind !== "ellipsis")
    .map((term, axis): SliceRange => {
      const length = x.shape[axis] ?? 0;
      if (term.kind === "range") return term.range;
      if (term.kind === "position") return { start: checkPosition(term.position, axis, length), length: 1 };
      if (!isTensor(term.picks)) for (const position of term.picks) checkPosition(position, axis, length);
      return {};
    });
  const cut = slice(x, ranges);

  const shape: number[] = [];
  let picked: { picks: Picks; axis: number } | undefined;
  let axis = 0;
  for (const term of terms) {
    if (term.kind === "picks") picked = { picks: term.picks, axis: shape.length };
    if (term.kind === "new") shape.push(1);
    else if (term.kind === "position") axis++;
    else if (term.kind !== "ellipsis") shape.push(cut.shape[axis++] ?? 0);
  }
  const view = reshape(cut, shape);
  if (!picked) return view;

  const { picks, axis: along } = picked;
  const positions = isTensor(picks) ? picks : x.runtime.tensor(picks, { dtype: "i32" });
  if (!picksGoFirst(terms)) return gather(view, positions, { axis: along });
  return gather(transpose(view, { axes: [along, ...[...shape.keys()].toSpliced(along, 1)] }), positions);
}

const definition = defineComposite({
  name: "at",
  summary: "NumPy's `x[…]`",
  types: DTYPES,
  parameters: { x: "tensor", indices: "unchecked" },
  compute: indexed,
});

export function at(this: Tensor, ...indices: readonly Index[]): Tensor {
  return definition(this, indices);
}
