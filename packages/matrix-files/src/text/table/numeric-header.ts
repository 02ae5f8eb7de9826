// A first row of numbers may name the columns: pandas numbers them from 0, and people use years. Only
// the way the other rows are written can tell.

import { Refusal } from "../../errors.js";
import type { Reading } from "../../reading.js";
import { countQuotes, isNumberCell, type SplitRow } from "./cells.js";

const WHOLE = /^[-+]?\d+$/;
/** Zeros that say nothing, as in 5.0, 1.50 and 1e-05. Their writer would not have written a bare 5. */
const PADDED = /[.,]\d*0(?:[eE]|$)|[eE][-+]0/;

function countsFromZero(cells: readonly string[]): boolean {
  return cells.every((cell, column) => cell === String(column));
}

function isIncreasing(cells: readonly string[]): boolean {
  return cells.every(
    (cell, column) => /^\d+$/.test(cell) && (column === 0 || Number(cell) > Number(cells[column - 1])),
  );
}

function areYears(cells: readonly string[]): boolean {
  return cells.length > 1 && cells.every((cell) => /^(?:19|20)\d\d$/.test(cell)) && isIncreasing(cells);
}

export function areUsualNames(cells: readonly string[]): boolean {
  return cells.length > 0 && (countsFromZero(cells) || areYears(cells));
}

/** Whether `row` quotes all its numbers, and the rows below quote at most a label. */
export function isOnlyQuotedRow(row: SplitRow, below: readonly SplitRow[]): boolean {
  const filled = row.cells.filter(Boolean);
  if (countQuotes(row) < 2 * filled.length || filled.some((cell) => /\d,\d/.test(cell))) return false;
  const isBare = (other: SplitRow): boolean =>
    countQuotes(other) <= (other.cells.length > 1 && /^\s*"/.test(other.text) ? 2 : 0) &&
    other.cells.some(isNumberCell);
  return below.length > 0 && below.every(isBare);
}

export function headerOrData(line: number, { remedies }: Reading): Refusal {
  return new Refusal(
    `this row may name the columns or be data; give ${remedies.header} or ${remedies.noHeader}`,
    { line },
  );
}

const [WHOLE_SEEN, FRACTION_SEEN, TEXT_SEEN] = [1, 2, 4];

/** Compares a first row of rising whole numbers with every row below it. */
export class NumericHeader {
  readonly #names: readonly string[];
  readonly #line: number;
  readonly #start: number;
  readonly #seen: Uint8Array;
  #rowsBelow = 0;
  #isPadded = false;
  #hasNan = false;
  /** A column held both 2 and 2.5, so a bare whole number is nothing special in this file. */
  #isMixed = false;

  static suspect(row: SplitRow, start: number, end: number): NumericHeader | undefined {
    const names = row.cells.slice(start, end);
    const isSuspect = names.length > 1 ? isIncreasing(names) : countsFromZero(names);
    return isSuspect ? new NumericHeader(names, row.line, start) : undefined;
  }

  private constructor(names: readonly string[], line: number, start: number) {
    this.#names = names;
    this.#line = line;
    this.#start = start;
    this.#seen = new Uint8Array(names.length);
  }

  compare(cells: readonly string[], line: number): void {
    if (line === this.#line) return;
    this.#rowsBelow++;
    for (let column = 0; column < this.#seen.length && !this.#isMixed; column++) {
      const cell = cells[this.#start + column] ?? "";
      this.#hasNan ||= cell === "nan";
      if (cell === "nan" || cell === "") continue;
      const kind = WHOLE.test(cell) ? WHOLE_SEEN : isNumberCell(cell) ? FRACTION_SEEN : TEXT_SEEN;
      const seen = (this.#seen[column] ?? 0) | kind;
      this.#seen[column] = seen;
      this.#isPadded ||= kind === FRACTION_SEEN && PADDED.test(cell);
      this.#isMixed = seen === (WHOLE_SEEN | FRACTION_SEEN);
    }
  }

  /** Whether the row is the header. Refuses a file that could as well be read either way. */
  decide(hasLabels: boolean, reading: Reading): boolean {
    if (this.#rowsBelow === 0) return false;
    const [names, line] = [this.#names, this.#line];
    const isUsual = areUsualNames(names);
    const hasFractions = !this.#isMixed && this.#seen.some((seen) => seen > WHOLE_SEEN);
    const isUnlike = hasFractions && (this.#isPadded || this.#seen.includes(TEXT_SEEN));
    if (isUnlike && isUsual && names.length > 1) return true;
    // pandas leaves a missing value empty.
    const mayBePandas = hasFractions && !this.#hasNan && names.length > 1 && countsFromZero(names);
    const isAmbiguous = isUsual
      ? isUnlike || mayBePandas || (hasLabels && areYears(names))
      : isUnlike && this.#rowsBelow > 1 && !this.#seen.includes(WHOLE_SEEN);
    if (isAmbiguous) throw headerOrData(line, reading);
    if (isUsual && (names.length > 1 || this.#seen[0] !== WHOLE_SEEN)) {
      const form = countsFromZero(names) ? "counts from 0" : "may hold years";
      reading.notify(
        `line ${line} ${form} and was read as data; if it is a header, give ${reading.remedies.header}`,
      );
    }
    return false;
  }
}
