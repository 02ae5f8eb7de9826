// Whether a table's first column labels its rows. Each test looks at the column in all the first rows
// of data, so that one mistyped number cannot pass for a label.

import { Refusal } from "../../errors.js";
import type { Reading } from "../../reading.js";
import { countQuotes, type Delimiter, isNumberCell, resemblesValue, type SplitRow } from "./cells.js";

/** The first rows of data, and the position of their first column. */
export interface Sample {
  readonly rows: readonly SplitRow[];
  readonly start: number;
  readonly delimiter: Delimiter;
}

function firstCells({ rows, start }: Sample): string[] {
  return rows.map(({ cells }) => cells[start] ?? "");
}

/** R quotes row names and no number. A decimal comma is quoted for its own sake. */
function isOnlyQuotedColumn(sample: Sample): boolean {
  const quotesFirstOnly = (row: SplitRow): boolean => /^\s*"/.test(row.text) && countQuotes(row) === 2;
  return (
    sample.rows.every(quotesFirstOnly) && !firstCells(sample).some((cell) => /^[-+]?\d*[.,]\d/.test(cell))
  );
}

function isText(cells: readonly string[]): boolean {
  const words = cells.filter((cell) => cell !== "" && !resemblesValue(cell));
  return !cells.some(isNumberCell) && words.length * 2 > cells.length;
}

export function hasLabels(sample: Sample): boolean {
  const cells = firstCells(sample);
  // One word before every row may be the start of labels that hold spaces: Run 1, Run 2.
  if (cells.length < 2 || (sample.delimiter === " " && new Set(cells).size === 1)) return false;
  return (
    isText(cells) ||
    (isOnlyQuotedColumn(sample) && cells.every((cell) => isNumberCell(cell) || !resemblesValue(cell)))
  );
}

/** Row numbers from 0 or 1, as pandas and R give them. */
export function countsRows(sample: Sample): boolean {
  const cells = firstCells(sample);
  return [0, 1].some((from) => cells.every((cell, row) => cell === String(from + row)));
}

/** Whether the column could be an index: text, or row numbers that were sorted or filtered. */
export function mayBeIndex(sample: Sample): boolean {
  const cells = firstCells(sample);
  return isText(cells) || (cells.every((cell) => /^\d+$/.test(cell)) && new Set(cells).size === cells.length);
}

/** With spaces between cells, all that is left of pandas' unnamed corner is an indent. */
export function isIndented(heading: SplitRow, { rows, delimiter }: Sample): boolean {
  return delimiter === " " && heading.text.startsWith(" ") && !rows.some(({ text }) => /^\s/.test(text));
}

/** Rows such as 1,5 may be one column with decimal commas. */
export function mayBeOneColumn(rows: readonly SplitRow[]): boolean {
  return rows.every(({ text }) => /^-?\d+,\d+$/.test(text.trim()));
}

/** "Results" and "My data" may be names too. "Run 7: cold" and "A =" are not. */
const SENTENCE = /^\s*"?\p{Lu}\p{Ll}+(?: +\p{Ll}+)*"?\s*$/u;
const PUNCTUATED = /[:=]|, |\s\d+(?:\s|$)|^\s*%/;

/** Whether `heading`, which is one cell short, is a header above row names. If not, it is a title. */
export function isShortHeader(heading: SplitRow, sample: Sample, reading: Reading): boolean {
  const { header, index, remedies } = reading;
  const { cells, text, line } = heading;
  if (header === false || index === false) return false;
  if (index) return header === true || !PUNCTUATED.test(text);
  if (mayBeOneColumn(sample.rows)) return false;
  // A label and too few numbers is a damaged row of data.
  if (isText(firstCells(sample))) return countQuotes(heading) > 2 || !cells.some(isNumberCell);
  if (isOnlyQuotedColumn(sample)) return true;
  const isSentence = SENTENCE.test(text);
  const isPunctuated = PUNCTUATED.test(text);
  if (isIndented(heading, sample) && !isSentence && !isPunctuated) return true;
  if (!mayBeIndex(sample)) return false;
  if (header ?? cells.every((name) => /^[VX]\d+$/.test(name))) return true;
  if (isPunctuated) return false;

  const hasSpaces = sample.delimiter === " ";
  const counts = sample.rows.length > 1 && countsRows(sample);
  if (cells.length > 1 && !hasSpaces && (sample.rows.length > 1 || countsRows(sample))) return true;
  if (counts && !isSentence) return true;
  if (counts ? hasSpaces : cells.length > 1 && !isSentence) {
    throw new Refusal(
      `this line has no name for column 1; give ${remedies.index} if that column labels the rows, or ${remedies.noHeader} if the line is a title`,
      { line },
    );
  }
  if (counts || hasSpaces) {
    const form = counts ? "counts" : "may number";
    reading.notify(
      `column 1 ${form} the rows, and was read as data; if it labels them, give ${remedies.index}`,
    );
  }
  return false;
}
