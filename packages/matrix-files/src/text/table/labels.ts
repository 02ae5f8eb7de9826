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
function aloneIsQuoted(sample: Sample): boolean {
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
    (aloneIsQuoted(sample) && cells.every((cell) => isNumberCell(cell) || !resemblesValue(cell)))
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

/** Capitalised and then in lower case, or with punctuation: "Results", "My data", "Run 7: cold". */
const PROSE = /^\s*"?\p{Lu}\p{Ll}+(?:[ ,]+\p{Ll}+)*"?\s*$|:|, |\s\d+(?:\s|$)|^\s*%/u;

/** Whether `heading`, which is one cell short, is R's header above row names. If not, it is a title. */
export function isShortHeader(heading: SplitRow, sample: Sample, reading: Reading): boolean {
  const { header, index, remedies } = reading;
  if (header === false || index === false) return false;
  if (header ?? index) return index === true || mayBeIndex(sample) || aloneIsQuoted(sample);
  // A label and too few numbers is a damaged row of data.
  if (isText(firstCells(sample))) return countQuotes(heading) > 2 || !heading.cells.some(isNumberCell);
  if (aloneIsQuoted(sample)) return true;
  if (!mayBeIndex(sample)) return false;
  if (heading.cells.every((name) => /^(?:[VX]\d+|x)$/.test(name))) return true;
  const hasSpaces = sample.delimiter === " ";
  const counts = sample.rows.length > 1 && countsRows(sample);
  const doubt = `line ${heading.line} has no name for column 1`;
  if (!hasSpaces && heading.cells.length === 1) {
    if (counts) {
      reading.notify(
        `column 1 counts the rows, and was read as data; if it labels them, give ${remedies.index}`,
      );
    }
    return false;
  }
  const isProse = PROSE.test(heading.text);
  if (isProse ? !counts : counts || !hasSpaces) return !isProse;
  throw new Refusal(
    `${doubt}; give ${remedies.index} if that column labels the rows, or ${remedies.noHeader} if the line is a title`,
    { line: heading.line },
  );
}
