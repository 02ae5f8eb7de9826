// What is wrong with a cell or a row of data, with the remedy that the rest of the table suggests.

import { type Place, plural, quote, Refusal } from "../../errors.js";
import type { Reading } from "../../reading.js";
import { BOOLEAN, isNumberCell, MISSING, resemblesValue } from "./cells.js";
import type { Layout } from "./layout.js";

const GROUPED = /^[+\-\u2212]?\d{1,3}(?:[.,'’\s]\d{2,3}){1,9}(?:[.,]\d+)?$/;

function advise(cell: string, line: number, position: number, layout: Layout, reading: Reading): string {
  const { remedies } = reading;
  const { header, sample, start, end } = layout;
  const { cells: firstCells, line: firstLine } = sample[0];
  const mayBeUnits = header && line === firstLine && !firstCells.some(isNumberCell);
  if (mayBeUnits && !firstCells.slice(position, end).every(resemblesValue)) {
    return "correct it, or start the line with # if it holds units";
  }
  if (reading.header === false && line === firstLine && !firstCells.some(resemblesValue)) {
    return "start the line with # if it is a title";
  }
  if (MISSING.test(cell)) return "write nan for a missing value";
  if (BOOLEAN.test(cell)) return `write 1 or 0, or choose other columns with ${remedies.columns}`;
  const column = sample.map(({ cells }) => cells[position] ?? "");
  const texts = column.filter((other) => !isNumberCell(other)).length;
  const isText = texts * 2 > column.length;
  const mayLabel = position === start && end - start > 1 && reading.index === undefined && !reading.columns;
  if (mayLabel && isText) return `if this column labels the rows, give ${remedies.index}`;
  if (line === firstLine && !header && reading.header === undefined && !(isText && texts > 1)) {
    return `correct it, or give ${remedies.header} if this line names the columns`;
  }
  if (isText && end - start > 1 && (texts > 1 || !resemblesValue(cell))) {
    return `to leave this column out, choose the others with ${remedies.columns}`;
  }
  return mayLabel && /^\p{L}[\p{L}\d_-]*$/u.test(cell)
    ? `correct it, or give ${remedies.index} if this column labels the rows`
    : "correct it, or write nan for a missing value";
}

export function notANumber(
  cell: string,
  line: number,
  position: number,
  layout: Layout,
  reading: Reading,
): Refusal {
  const place = { line, column: position + 1 };
  if (GROUPED.test(cell)) return new Refusal(`${quote(cell)} has thousands separators; remove them`, place);
  if (cell !== "")
    return new Refusal(
      `${quote(cell)} is not a number; ${advise(cell, line, position, layout, reading)}`,
      place,
    );
  const isCorner =
    line === layout.sample[0].line &&
    position === layout.start &&
    !layout.header &&
    reading.header === undefined;
  const corner = isCorner ? `, or give ${reading.remedies.header} if this line names the columns` : "";
  return new Refusal(`the cell is empty; write a number, or nan for a missing one${corner}`, place);
}

export function raggedRow(cells: readonly string[], place: Place, layout: Layout, reading: Reading): Refusal {
  const [first, ...below] = layout.sample;
  const { header, index } = reading.remedies;
  const reason = `the row has ${plural(cells.length, "cell")}, but line ${first.line} has ${first.cells.length}`;
  if (!cells.some(resemblesValue)) {
    return new Refusal(`${reason}; if ${quote(cells[0] ?? "")} starts a note, put # before it`, place);
  }
  const isOneShort = below.length > 1 && below.every((row) => row.cells.length === first.cells.length + 1);
  if (isOneShort && !layout.header && reading.header === undefined) {
    return new Refusal(
      `${reason}; if that line is the header above labelled rows, give ${header} and ${index}`,
      place,
    );
  }
  return new Refusal(reason, place);
}
