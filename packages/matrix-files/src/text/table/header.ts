// Finds a table's header, and the row where its data starts. A row above the data is skipped only if
// it cannot be a row of data with a mistake in it.

import { plural, quote, Refusal } from "../../errors.js";
import type { Reading } from "../../reading.js";
import { isNumberCell, resemblesValue, type SplitRow, trySplit } from "./cells.js";
import type { Grid } from "./delimiter.js";
import {
  countsRows,
  hasLabels,
  isIndented,
  isShortHeader,
  mayBeOneColumn,
  mayBeIndex,
  type Sample,
} from "./labels.js";
import { isOnlyQuotedRow, areUsualNames } from "./numeric-header.js";
import type { Row } from "./rows.js";

export const MAX_TITLE_LINES = 100;

export interface HeaderSplit {
  /** Its cells line up with those of the data. */
  readonly header: SplitRow | undefined;
  /** Every row above the data, the header included. */
  readonly above: readonly SplitRow[];
  readonly data: readonly SplitRow[];
}

function filled({ cells }: SplitRow): string[] {
  return cells.filter(Boolean);
}

function isTitleOrNames(row: SplitRow, cellCount: number): boolean {
  const cells = filled(row);
  const [first] = cells;
  if (first === undefined || resemblesValue(first)) return false;
  return !cells.some(resemblesValue) || (cells.length !== cellCount && row.cells.length !== cellCount);
}

/** The columns that are filled in any of the rows, within the length of the first. */
export function filledRange(rows: readonly SplitRow[]): [start: number, end: number] {
  const start = Math.min(...rows.map(({ cells }) => cells.findIndex(Boolean)).filter((index) => index >= 0));
  const end = Math.max(1, ...rows.map(({ cells }) => cells.findLastIndex(Boolean) + 1));
  const last = Math.min(end, rows[0]?.cells.length ?? 0);
  return [Math.min(start, last - 1), last];
}

function sampleOf(rows: readonly SplitRow[], { delimiter }: Grid): Sample {
  return { rows, start: filledRange(rows)[0], delimiter };
}

/** Gives the row names of R's header, which is one cell short, an empty name. */
function withCorner(row: SplitRow): SplitRow {
  return { ...row, cells: ["", ...row.cells] };
}

/** A spreadsheet pads a title with empty cells, so one filled cell names a column only beside an index. */
function fitsColumns(row: SplitRow, [start, end]: readonly [number, number]): boolean {
  const names = row.cells.slice(start, end);
  if (names.length < end - start || row.cells.slice(end).some(Boolean)) return false;
  const count = names.filter(Boolean).length;
  const unnamedFirst = count > 0 && names.slice(-count).every(Boolean);
  return count * 2 > names.length || unnamedFirst;
}

/** The header among the rows of text above the data. */
function textHeader(
  above: readonly SplitRow[],
  data: readonly SplitRow[],
  grid: Grid,
  reading: Reading,
): SplitRow | undefined {
  const [last, first] = [above.at(-1), data[0]];
  if (!last || !first) return undefined;
  const range = filledRange(data);
  const fits = above.filter((row) => fitsColumns(row, range) && !row.cells.some(isNumberCell));
  // A lone name in the last column is a title if a fuller row can name columns of numbers.
  const fuller = fits.filter((row) => filled(row).length > 1);
  const fitting = fuller.length > 0 && isNumberCell(first.cells[range[0]] ?? "") ? fuller : fits;
  // Spaces part the words of a title as well as names, so they prove little about the columns.
  const isDelimited = grid.delimiter !== " " && range[1] - range[0] > 1;
  const isShort =
    last.line === first.line - 1 &&
    filled(last).length === first.cells.length - 1 &&
    last.cells.every(Boolean);
  if (isShort && !(isDelimited && fitting.length > 0) && isShortHeader(last, sampleOf(data, grid), reading)) {
    return withCorner(last);
  }
  const [start, end] = range;
  const extra = last.cells.findIndex((name, index) => name !== "" && (index < start || index >= end));
  const namesAll = last.cells.length >= end && last.cells.slice(start, end).every(Boolean);
  if (grid.delimiter !== " " && namesAll && extra >= 0 && reading.header !== false) {
    if (reading.columns && last.cells.length === first.cells.length) return last;
    const reason = `the cell under ${quote(last.cells[extra] ?? "")} is empty or missing`;
    const remedy = `choose other columns with ${reading.remedies.columns}, or start line ${last.line} with # if it is a title`;
    throw new Refusal(`${reason}; ${remedy}`, {
      line: first.line,
      column: extra + 1,
    });
  }
  const named = fitting.find(({ cells }) =>
    reading.columns?.some((name) => typeof name === "string" && cells.includes(name)),
  );
  if (named ?? !isDelimited) return named ?? fitting.at(-1);
  // Units come below the names.
  return fitting.findLast((row, index) => fitting[index - 1]?.line !== row.line - 1);
}

/** `row` as a header, if its place or its quotes show that it is one although it holds numbers. */
function numberHeader(
  row: SplitRow,
  below: readonly SplitRow[],
  grid: Grid,
  reading: Reading,
): SplitRow | undefined {
  const [next] = below;
  if (!next) return undefined;
  const sample = sampleOf(below, grid);
  const isShort =
    below.every(({ cells }) => cells.length === row.cells.length + 1) && row.cells.every(Boolean);
  const header = isShort && reading.index !== false ? withCorner(row) : row;
  if (isOnlyQuotedRow(row, below)) return header;
  const [corner, ...names] = header.cells.slice(sample.start, header.cells.findLastIndex(Boolean) + 1);
  if (corner !== "" || !names.every(Boolean) || header.cells.length !== next.cells.length) return undefined;
  // An empty corner may be a missing number, and a short row a ragged one, so more must point to a header.
  const labels = below.map(({ cells }) => cells[sample.start] ?? "");
  const isMarked = !isShort || isIndented(row, sample);
  const isIndexed = areUsualNames(names)
    ? (reading.index ?? (countsRows(sample) || (isMarked && labels.every((label) => /^\d+$/.test(label)))))
    : isMarked && labels.length > 1 && labels[0] === "0" && countsRows(sample);
  return isIndexed || hasLabels(sample) ? header : undefined;
}

/** NumPy's savetxt writes its header as a comment. */
function commentHeader(comments: readonly Row[], first: SplitRow, grid: Grid): SplitRow | undefined {
  const comment = comments.find(({ line }) => line === first.line - 1);
  if (!comment) return undefined;
  const row = trySplit({ text: comment.text.replace(/^\s*#/, ""), line: comment.line }, grid.delimiter);
  return row.cells.length === first.cells.length ? row : undefined;
}

/** The caller says that there is a header, and no row of text fits the columns. */
function statedHeader(top: HeaderSplit, comments: readonly Row[], grid: Grid, reading: Reading): HeaderSplit {
  const [first, ...below] = top.data;
  if (!first) return top;
  if (!areUsualNames(first.cells) && filled(first).every(isNumberCell)) {
    const header = commentHeader(comments, first, grid);
    if (header) return { ...top, header };
    const heading = top.above.at(-1) ?? comments.find(({ line }) => line === first.line - 1);
    if (heading?.line === first.line - 1) {
      const remedy = mayBeOneColumn(top.data)
        ? `give ${reading.remedies.decimal} if the commas mark decimals`
        : "put an empty line below it if it is a title";
      throw new Refusal(
        `this line does not name the ${plural(first.cells.length, "column")} of line ${first.line}; correct it, or ${remedy}`,
        { line: heading.line },
      );
    }
  }
  const isShort = below[0]?.cells.length === first.cells.length + 1 && reading.index !== false;
  const header = isShort && (reading.index ?? mayBeIndex(sampleOf(below, grid))) ? withCorner(first) : first;
  return { header, above: [...top.above, first], data: below };
}

export function splitAtHeader(grid: Grid, comments: readonly Row[], reading: Reading): HeaderSplit {
  const titles = grid.rows.findIndex((row) => !isTitleOrNames(row, grid.cellCount));
  const first = grid.rows[titles];
  if (!first || titles > MAX_TITLE_LINES) {
    const lines = Math.min(grid.rows.length, MAX_TITLE_LINES + 1);
    throw new Refusal(`found no numbers${lines > 0 ? ` in ${plural(lines, "line")} of text` : ""}`);
  }
  const [above, data] = [grid.rows.slice(0, titles), grid.rows.slice(titles)];
  const header = textHeader(above, data, grid, reading);
  if (reading.header === false) {
    const start = header ? above.findIndex(({ line }) => line === header.line) : titles;
    return { header: undefined, above: grid.rows.slice(0, start), data: grid.rows.slice(start) };
  }
  if (header) return { header, above, data };
  const numbers = numberHeader(first, data.slice(1), grid, reading);
  if (numbers) return { header: numbers, above: [...above, first], data: data.slice(1) };
  const top = { header, above, data };
  return reading.header ? statedHeader(top, comments, grid, reading) : top;
}
