// Which cells of a table are the matrix, from its first rows and the caller's options.

import { plural, quote, Refusal } from "../../errors.js";
import { listNames } from "../../paths.js";
import type { Reading } from "../../reading.js";
import type { TextReading } from "../lines.js";
import { type Delimiter, isNumberCell, resemblesValue, type SplitRow } from "./cells.js";
import { findGrid } from "./delimiter.js";
import { filledRange, splitAtHeader, type HeaderSplit } from "./header.js";
import { hasLabels, mayBeIndex, mayBeOneColumn } from "./labels.js";
import { headerOrData } from "./numeric-header.js";
import type { Row } from "./rows.js";

export interface Layout {
  readonly delimiter: Delimiter;
  readonly header: SplitRow | undefined;
  /** The first rows of data. */
  readonly sample: readonly [SplitRow, ...SplitRow[]];
  /** The cells from `start` up to `end` are the table. The others are empty. */
  readonly start: number;
  readonly end: number;
  /** Whether the cell at `start` labels the row. */
  readonly hasIndex: boolean;
  /** The position of each column of the matrix among a row's cells. */
  readonly positions: readonly number[];
}

type Frame = Omit<Layout, "positions">;

/** pandas calls an index "Unnamed: 0" once it has read it back as a column. */
function isUnnamed(name: string | undefined): boolean {
  return name === "" || name === "Unnamed: 0";
}

function findIndex(
  { header, sample, start, end, delimiter }: Omit<Frame, "hasIndex">,
  reading: Reading,
): boolean {
  if (reading.index !== undefined) return reading.index;
  if (end - start < 2) return false;
  const unnamed = header && isUnnamed(header.cells[start]);
  if (!unnamed && !hasLabels({ rows: sample, start, delimiter })) return false;
  if (unnamed && header.cells[start + 1] === "" && !reading.columns) {
    throw new Refusal(
      `several columns have no name, so they may label the rows; choose the data with ${reading.remedies.columns}`,
      { line: header.line, column: start + 2 },
    );
  }
  if (unnamed && sample[0].cells[start] === "") {
    throw new Refusal(
      `this row has no label, so it may continue the header; start it with # to skip it, or give ${reading.remedies.index} to read it`,
      { line: sample[0].line, column: start + 1 },
    );
  }
  if (unnamed && end - start === 2 && !reading.header && !mayBeIndex({ rows: sample, start, delimiter })) {
    throw new Refusal(
      `this line has no name for column ${start + 1}; give ${reading.remedies.index} if that column labels the rows, or start the line with # if it is a title`,
      { line: header.line },
    );
  }
  if (!reading.columns) {
    const evidence = unnamed ? "it has no name" : `it starts with ${quote(sample[0].cells[start] ?? "")}`;
    reading.notify(`skipped column ${start + 1} as row labels: ${evidence}`);
  }
  return true;
}

function positionOf(column: string | number, { header, sample, start, hasIndex }: Frame): number {
  const names = header?.cells ?? [];
  const position = typeof column === "number" ? column : names.indexOf(column);
  const { length } = sample[0].cells;
  if (typeof column === "string") {
    if (!header)
      throw new Refusal(`a table with no header has no column ${quote(column)}; use positions from 0`);
    const place = { line: header.line };
    if (position < 0)
      throw new Refusal(
        `no column is named ${quote(column)}; the names are ${listNames(names.filter(Boolean))}`,
        place,
      );
    if (names.lastIndexOf(column) !== position)
      throw new Refusal(`several columns are named ${quote(column)}; use positions from 0`, place);
  }
  if (position >= length)
    throw new Refusal(
      `there is no position ${position}: the table has ${plural(length, "column")}, counted from 0`,
    );
  if (hasIndex && position === start) {
    throw new Refusal(
      `position ${position} holds the row labels; the data starts at position ${position + 1}`,
    );
  }
  return position;
}

function choosePositions(frame: Frame, { columns }: Reading): number[] {
  if (columns) return columns.map((column) => positionOf(column, frame));
  const first = frame.start + Number(frame.hasIndex);
  if (first === frame.end) throw new Refusal("the only column holds the row labels, so there is no data");
  return Array.from({ length: frame.end - first }, (_, column) => first + column);
}

/** Where rows hold text, or the caller has said what the header is, what looks like a title may be data. */
function checkTitles(
  { above }: HeaderSplit,
  { header, hasIndex, delimiter, start, positions }: Layout,
  reading: Reading,
): void {
  const holdsText = hasIndex || reading.columns !== undefined;
  const isStrict = holdsText || reading.header === true;
  // A row of text with no label continues the header.
  const doubtful = above.find(({ cells, line }) =>
    header
      ? line > header.line && (cells.some(resemblesValue) || (isStrict && !(hasIndex && cells[start] === "")))
      : holdsText && delimiter !== " " && cells.some(isNumberCell),
  );
  if (!doubtful) return;
  const { cells, text, line } = doubtful;
  const position = positions.find((index) => !isNumberCell(cells[index] ?? "")) ?? 0;
  throw new Refusal(
    `${quote(text.trim())} is not a full row of numbers; correct it, or start it with # if it is a title or holds units`,
    { line, column: position + 1 },
  );
}

/** Chosen columns may all hold numbers in a header such as name,2020,total. */
function checkFirstRowIsData({ sample: [first, ...below] }: Frame, reading: Reading): void {
  const isTextAboveNumbers = (cell: string, position: number): boolean =>
    cell !== "" && !resemblesValue(cell) && below.every(({ cells }) => isNumberCell(cells[position] ?? ""));
  if (below.length === 0 || !first.cells.some(isTextAboveNumbers)) return;
  throw headerOrData(first.line, reading);
}

export function findLayout(head: readonly Row[], comments: readonly Row[], reading: TextReading): Layout {
  const grid = findGrid(head, reading);
  const top = splitAtHeader(grid, comments, reading);
  const { delimiter } = grid;
  const { header, above } = top;
  const [first, ...below] = top.data;
  if (!first) throw new Refusal("found no numbers below the header");
  const [start, end] = filledRange(top.data);
  if (
    header &&
    (header.cells.length < end || (!reading.columns && header.cells.slice(first.cells.length).some(Boolean)))
  ) {
    throw new Refusal(
      `the row has ${plural(first.cells.length, "cell")}, but the header on line ${header.line} has ${header.cells.length}`,
      { line: first.line },
    );
  }
  const cells = { delimiter, header, sample: [first, ...below] as const, start, end };
  for (const { text, line } of above) {
    if (line !== header?.line) reading.notify(`skipped the title on line ${line}: ${quote(text.trim())}`);
    else if (!reading.header) reading.notify(`skipped the header on line ${line}: ${quote(text.trim())}`);
  }
  const frame = { ...cells, hasIndex: findIndex(cells, reading) };
  const layout = { ...frame, positions: choosePositions(frame, reading) };
  checkTitles(top, layout, reading);
  if (reading.columns && !header && reading.header === undefined) checkFirstRowIsData(frame, reading);
  // One name directly above 1,5 is a title over two columns, or the header of one with decimal commas.
  const heading = above.at(-1);
  const hasOneName = heading?.line === first.line - 1 && heading.cells.length === 1;
  if (delimiter === "," && hasOneName && reading.decimal === undefined && mayBeOneColumn([first])) {
    reading.notify(
      `read ${quote(first.text)} as two columns; if it is one number, use decimal points or give ${reading.remedies.decimal}`,
    );
  }
  return layout;
}
