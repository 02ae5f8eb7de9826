// Cutting a line of a table into cells, and reading a cell whose decimal mark may be a comma.

import { CsvError, parse } from "csv-parse/sync";
import { type Place, quote, Refusal } from "../../errors.js";
import type { Reading } from "../../reading.js";
import { isNumber, parseNumber } from "../numbers.js";
import type { Row } from "./rows.js";

/** A space stands for any run of spaces and tabs. */
export type Delimiter = ";" | "\t" | "|" | "," | " ";

export interface SplitRow extends Row {
  readonly cells: readonly string[];
}

/** The cells, without quotes or the white space around them. */
export function splitCells({ text, line }: Row, delimiter: Delimiter): string[] {
  const separated = delimiter === " " ? text.trim().replace(/[ \t]+/g, " ") : text;
  if (!text.includes('"')) return separated.split(delimiter).map((cell) => cell.trim());
  const cells = parseQuoted(separated, delimiter, true) ?? parseQuoted(separated, delimiter, false);
  if (!cells) throw new Refusal("a quote is not closed", { line });
  return cells.map((cell) => cell.trim());
}

/** The cells under a delimiter that may be the wrong one, and so may misplace the quotes. */
export function trySplit(row: Row, delimiter: Delimiter): SplitRow {
  try {
    return { ...row, cells: splitCells(row, delimiter) };
  } catch (error) {
    if (error instanceof Refusal) return { ...row, cells: [row.text] };
    throw error;
  }
}

/** Trimming allows space around a quoted cell, but forbids text after it, as a title may have. */
function parseQuoted(text: string, delimiter: Delimiter, trim: boolean): string[] | undefined {
  try {
    const isSpace = delimiter.trim() === "";
    return parse(text, { delimiter, record_delimiter: "\0", relax_quotes: true, trim: trim && !isSpace })[0];
  } catch (error) {
    if (error instanceof CsvError) return undefined;
    throw error;
  }
}

/** Whether a cell is a number with either decimal mark. */
export function isNumberCell(cell: string): boolean {
  return isNumber(cell.includes(",") ? cell.replace(/,(?=\d)/, ".") : cell);
}

/** Whether a row holds numbers, and nothing else but empty cells. */
export function isNumberRow({ cells }: SplitRow): boolean {
  return cells.every((cell) => cell === "" || isNumberCell(cell)) && cells.some(Boolean);
}

export function countQuotes({ text }: Row): number {
  return text.length - text.replaceAll('"', "").length;
}

export const MISSING = /^(?:n\/?a|n\.a\.|<na>|null|none|missing|#.+[!?]|#n\/a|[-?.\u2013\u2014]|--)$/i;
export const BOOLEAN = /^(?:true|false)$/i;
const DATE_OR_TIME = /^(?:\d{1,4}([-/.])\d\d?\1\d{2,4}|\d\d?:\d\d|\d{4}-?(?:Q[1-4]$)|\d{4}-\d\d$)/;
/** The letters that are typed or scanned for 0 and 1. Without the mark, O2 and l1 are names. */
const LOOKALIKE = /^[-+]?[OolI]\d*[.,]\d+$/;

/** A number, a damaged one such as 1O or 5%, or a stand-in for one. */
export function resemblesValue(cell: string): boolean {
  if (isNumberCell(cell) || MISSING.test(cell) || BOOLEAN.test(cell) || LOOKALIKE.test(cell)) return true;
  return /^[-+\u2212(<>~\p{Sc}'"]*[.,]?\d/u.test(cell) && !/\p{L}{3}/u.test(cell) && !DATE_OR_TIME.test(cell);
}

/** 1,234 and 1.234 are each a whole number somewhere. */
const COULD_BE_GROUPED = /^[+\-\u2212]?[1-9]\d{0,2}[.,]\d{3}$/;

interface LocatedCell {
  readonly cell: string;
  readonly place: Place;
}

/**
 * Reads the cells of one file, which has one decimal mark throughout. A cell such as 0,5 shows which.
 * A cell such as 1,234 does not, and is accepted only if some other cell does.
 */
export class CellReader {
  readonly #reading: Reading;
  readonly #pointIsUsual: boolean;
  #first: (LocatedCell & { mark: string }) | undefined;
  #settled: boolean;

  constructor(delimiter: Delimiter, reading: Reading) {
    this.#reading = reading;
    // Semicolons come from the places where a point groups thousands.
    this.#pointIsUsual = delimiter !== ";";
    this.#settled = reading.decimal !== undefined;
  }

  /** Undefined if the cell is not a number. */
  read(cell: string, place: Place): number | undefined {
    const hasComma = cell.includes(",");
    const value = parseNumber(hasComma ? cell.replace(/,(?=\d)/, ".") : cell, this.#reading.dtype, place);
    if (value === undefined) return undefined;
    if (hasComma || cell.includes(".")) this.#noteMark(hasComma ? "," : ".", cell, place);
    return value;
  }

  #noteMark(mark: string, cell: string, place: Place): void {
    const first = (this.#first ??= { mark, cell, place });
    const expected = this.#reading.decimal ?? first.mark;
    if (mark !== expected) {
      const witness = this.#reading.decimal
        ? ""
        : ` in ${quote(first.cell)} on line ${first.place.line ?? 1}`;
      const reason = `${quote(cell)} is ambiguous, as the decimal mark is "${expected}"${witness}`;
      throw new Refusal(`${reason}; use one mark, and no thousands separators`, place);
    }
    this.#settled ||= (mark === "." && this.#pointIsUsual) || !COULD_BE_GROUPED.test(cell);
  }

  /** Refuses a file in which nothing showed what its mark means. */
  finish(): void {
    if (this.#settled || !this.#first) return;
    const { cell, mark, place } = this.#first;
    throw new Refusal(
      `${quote(cell)} is ambiguous: "${mark}" may mark decimals or thousands; write ${cell}0 or ${cell.replace(mark, "")}, or give ${this.#reading.remedies.decimal}`,
      place,
    );
  }
}
