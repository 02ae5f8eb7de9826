// The rows of data of a table.

import { quote, Refusal } from "../../errors.js";
import type { NamedMatrix, Reading } from "../../reading.js";
import { NumberList, toMatrix } from "../numbers.js";
import { notANumber, raggedRow } from "./advice.js";
import { CellReader, splitCells } from "./cells.js";
import type { Layout } from "./layout.js";
import { NumericHeader } from "./numeric-header.js";
import type { Row } from "./rows.js";

const TOTAL = /^(?:(?:grand )?totals?|sum):?$/i;

export class Body {
  readonly #layout: Layout;
  readonly #reading: Reading;
  readonly #cells: CellReader;
  readonly #values = new NumberList();
  readonly #suspect: NumericHeader | undefined;
  readonly #last = { label: "", line: 0 };
  #hasEmptyMargin = false;

  constructor(layout: Layout, reading: Reading) {
    const { delimiter, header, sample, start, end, hasIndex } = layout;
    this.#layout = layout;
    this.#reading = reading;
    this.#cells = new CellReader(delimiter, reading);
    if (!header && reading.header === undefined) {
      this.#suspect = NumericHeader.suspect(sample[0], start + Number(hasIndex), end);
    }
    for (const { cells, line } of sample) this.#addCells(cells, line);
  }

  add(row: Row): void {
    this.#addCells(splitCells(row, this.#layout.delimiter), row.line);
  }

  #addCells(cells: readonly string[], line: number): void {
    const { start, end, hasIndex, positions } = this.#layout;
    if (start > 0 || cells.length !== end) this.#checkWidth(cells, line);
    if ((this.#values.length + positions.length) * 8 > this.#reading.maxBytes) {
      throw new Refusal(`the matrix passes the limit of ${this.#reading.maxBytes} bytes`, { line });
    }
    for (const position of positions) {
      const cell = cells[position] ?? "";
      const value = this.#cells.read(cell, { line, column: position + 1 });
      if (value === undefined) throw notANumber(cell, line, position, this.#layout, this.#reading);
      this.#values.push(value);
    }
    this.#suspect?.compare(cells, line);
    if (hasIndex) Object.assign(this.#last, { label: cells[start], line });
  }

  /** Allows cells beside the table only if they are empty in every row, or were not asked for. */
  #checkWidth(cells: readonly string[], line: number): void {
    const { start, end, sample } = this.#layout;
    const { line: firstLine, cells: firstCells } = sample[0];
    if (this.#reading.columns && cells.length === firstCells.length) return;
    const stray = cells.findIndex((cell, index) => cell !== "" && (index < start || index >= end));
    if (stray < 0 && cells.length >= end) {
      this.#hasEmptyMargin = true;
      return;
    }
    if (cells.length >= end && stray < firstCells.length) {
      throw notANumber("", firstLine, stray, this.#layout, this.#reading);
    }
    const column = cells.length < end ? cells.length + 1 : stray + 1;
    throw raggedRow(cells, { line, column }, this.#layout, this.#reading);
  }

  /** A spreadsheet's row of totals has a label like any other. */
  #checkLastLabel(): void {
    const { label, line } = this.#last;
    if (!TOTAL.test(label)) return;
    const { index, notify, remedies } = this.#reading;
    if (index) {
      notify(`read line ${line} as data, though its label is ${quote(label)}`);
      return;
    }
    throw new Refusal(
      `the row ${quote(label)} may sum the others; start it with # to skip it, or give ${remedies.index} to read it`,
      { line },
    );
  }

  finish(): NamedMatrix {
    const { sample, positions, hasIndex } = this.#layout;
    const { notify } = this.#reading;
    let { header } = this.#layout;
    this.#cells.finish();
    this.#checkLastLabel();
    if (this.#suspect?.decide(hasIndex, this.#reading)) {
      [header] = sample;
      this.#values.dropFirst(positions.length);
      notify(`skipped the header on line ${header.line}, which is written unlike the data`);
    }
    if (this.#hasEmptyMargin) notify("skipped empty columns beside the data");
    const matrix = toMatrix(
      this.#values,
      [this.#values.length / positions.length, positions.length],
      this.#reading,
    );
    const names = header?.cells;
    return names ? { ...matrix, columnNames: positions.map((position) => names[position] ?? "") } : matrix;
  }
}
