// The addressing of an indexed job. Its axes are merged where they can be; the last is then the column, and the
// others together are the row. Sizes, strides and offsets are run-time scalars.

import type { ArrayRef, Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { Capabilities } from "@samebit/plugin-api";
import { pick } from "../lists.js";
import { bindView, elementCount, type Binding } from "../plan.js";
import { byOperand, OPERANDS, type ByOperand, type Piece } from "./job.js";

export type Word = Expr<"u32">;

/** One element of each operand. The table's is that of its first entry. */
export type Place = ByOperand<Word>;

export interface Dimension {
  readonly length: number;
  readonly strides: ByOperand<number>;
}

export interface Dimensions {
  readonly rows: readonly Dimension[];
  readonly columns: Dimension;
}

export const UNIT: Dimension = { length: 1, strides: { table: 0, indices: 0, values: 0 } };

export function dimensionOf(piece: Piece, axis: number): Dimension {
  const strides = byOperand((name) => pick(piece[name].view.strides, axis));
  return { length: pick(piece.values.view.shape, axis), strides };
}

/** Of the axes from `start` until `end`. It drops those of one, and joins those that all step through evenly. */
export function mergedDimensions(piece: Piece, start = 0, end = piece.values.view.shape.length): Dimension[] {
  const merged: Dimension[] = [];
  for (let axis = start; axis < end; axis++) {
    const [last, { length, strides }] = [merged.at(-1), dimensionOf(piece, axis)];
    if (length === 1) continue;
    if (last && OPERANDS.every((name) => last.strides[name] === strides[name] * length))
      merged.splice(-1, 1, { length: last.length * length, strides });
    else merged.push({ length, strides });
  }
  return merged;
}

const strideWords = ({ strides }: Dimension): number[] => OPERANDS.map((name) => strides[name]);

/** Declares the scalars of `strideWords`. It gives the place that lies so many steps from another. */
function declareStrides(k: KernelBuilder): (from: Place, steps: Word) => Place {
  const strides = byOperand(() => k.scalar("stride", "u32"));
  return (from, steps) => byOperand((name) => from[name].add(steps.mul(strides[name])));
}

/** It is out of range on any axis, and below every other i32. */
export const NO_INDEX = -(2 ** 31);

/** A negative index counts from the end. One out of range stays so as a u32, since no axis reaches 2^31. */
export function entryOfIndex(given: Expr<"i32">, entryCount: Word, clamps: boolean): Word {
  const end = entryCount.bitcast("i32");
  const index = clamps ? given.max(end.neg()).min(end.sub(1)) : given;
  return index.bitcast("u32").add(index.lt(0).select(entryCount, 0));
}

export interface DeclaredFrame {
  readonly table: ArrayRef;
  readonly indices: ArrayRef<"i32">;
  readonly values: ArrayRef;
  /** The number of entries in the table's window. */
  readonly held: Word;
  rowStart(row: Word): Place;
  along(start: Place, column: Word): Place;
  /** The entry that the index there chooses, from the start of the window. It is `held` or more if it lies outside. */
  entryAt(place: Place): Word;
  /** The same for indices in hand. */
  entryOf(given: Expr<"i32">): Word;
  /** Where that entry lies in the table. */
  address(place: Place, entry: Word): Word;
}

export interface Frame {
  readonly key: string;
  readonly buffers: readonly Binding[];
  readonly scalars: readonly number[];
  readonly rowCount: number;
  readonly columnCount: number;
  /** A row has one index, and its values and their entries are neighbours in memory, so it can move as vectors. */
  readonly isRowWise: boolean;
  /** Whether the operand's rows all start at multiples of the lanes. */
  isAligned(name: "table" | "values", lanes: number): boolean;
  declare(k: KernelBuilder, written: "table" | "values"): DeclaredFrame;
}

export function createFrame(
  piece: Piece,
  { rows: given, columns }: Dimensions,
  capabilities: Capabilities,
): Frame {
  const rows = given.length > 0 ? given : [UNIT];
  const bound = byOperand((name) => bindView(piece[name].slot, piece[name].view, capabilities));
  const [held, entryStride] = [pick(piece.table.view.shape, -1), pick(piece.table.view.strides, -1)];
  const types = byOperand((name) => piece[name].view.type);
  const isRowWise = strideWords(columns).join() === "1,0,1";

  return {
    key: [types.table, types.values, rows.length, isRowWise, piece.clamps].join(),
    buffers: OPERANDS.map((name) => bound[name].binding),
    scalars: [
      ...[piece.entryCount, piece.firstEntry, held, entryStride],
      ...OPERANDS.map((name) => bound[name].offset),
      ...rows.slice(1).map(({ length }) => length),
      ...[...rows, ...(isRowWise ? [] : [columns])].flatMap(strideWords),
    ],
    rowCount: elementCount(rows.map(({ length }) => length)),
    columnCount: columns.length,
    isRowWise,
    isAligned: (name, lanes) =>
      [
        bound[name].offset,
        name === "table" ? entryStride : 0,
        ...rows.map(({ strides }) => strides[name]),
      ].every((word) => word % lanes === 0),

    declare(k, written) {
      const array = (name: typeof written): ArrayRef =>
        k[name === written ? "output" : "input"](name, types[name]);
      const word = (name: string): Word => k.scalar(name, "u32");
      const [table, indices, values] = [array("table"), k.input("indices", "i32"), array("values")];
      const [entryCount, firstEntry, heldCount, stride] = [
        word("entries"),
        word("first"),
        word("held"),
        word("stride"),
      ];
      const origin = byOperand(() => word("offset"));
      const sizes = rows.slice(1).map(() => word("size"));
      const moves = rows.map(() => declareStrides(k));
      const alongRow = (start: Place, column: Word): Place => ({
        ...start,
        table: start.table.add(column),
        values: start.values.add(column),
      });
      const entryOf = (index: Expr<"i32">): Word =>
        entryOfIndex(index, entryCount, piece.clamps).sub(firstEntry);
      return {
        table,
        indices,
        values,
        held: heldCount,
        rowStart(row) {
          let [place, rest] = [origin, row];
          for (const [at, size] of [...sizes.entries()].reverse()) {
            const quotient = rest.apply("quotient", [size]);
            [place, rest] = [pick(moves, at + 1)(place, rest.sub(quotient.mul(size))), quotient];
          }
          return pick(moves, 0)(place, rest);
        },
        along: isRowWise ? alongRow : declareStrides(k),
        entryAt: (place) => entryOf(indices.load(place.indices)),
        entryOf,
        address: (place, entry) => place.table.add(entry.mul(stride)),
      };
    },
  };
}
