// The rows of data of a table.

import { plural, Refusal } from "../../errors.js";
import type { NamedMatrix, Reading } from "../../reading.js";
import { NumberList, toMatrix } from "../numbers.js";
import { notANumber } from "./advice.js";
import { CellReader, splitCells } from "./cells.js";
import type { Layout } from "./layout.js";
import { NumericHeader } from "./numeric-header.js";
import type { Row } from "./rows.js";

export class Body {
  readonly #layout: Layout;
  readonly #reading: Reading;
  readonly #cells: CellReader;
  readonly #values = new NumberList();
  readonly #suspect: NumericHeader | undefined;
  #hasEmptyMargin = false;

  constructor(layout: Layout, reading: Reading) {
    const { delimiter, header, sample, start, end, hasIndex } = layout;
    this.#layout = layout;
    this.#reading = reading;
    this.#cells = new CellReader(delimiter, reading);
    if (!header && reading.header === undefined) {
      this.#suspect = NumericHeader.suspect(sample[0], start + Number(hasIndex), end);
    }
    for (const row of sample) this.add(row);
  }

  add(row: Row): void {
    const { delimiter, start, end, positions } = this.#layout;
    const { line } = row;
    const cells = splitCells(row, delimiter);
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
  }

  /** Allows cells beside the table only if they are empty in every row, or were not asked for. */
  #checkWidth(cells: string[], line: number): void {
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
    throw new Refusal(
      `the row has ${plural(cells.length, "cell")}, but line ${firstLine} has ${firstCells.length}`,
      {
        line,
        column: cells.length < end ? cells.length + 1 : stray + 1,
      },
    );
  }

  finish(): NamedMatrix {
    const { sample, positions, hasIndex } = this.#layout;
    const { notify } = this.#reading;
    let { header } = this.#layout;
    this.#cells.finish();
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
