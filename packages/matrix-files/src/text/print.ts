// Matrices as text. A value is printed as the shortest decimal that gives the same f64, whatever its
// type, so a reader that knows nothing of the type still gets the exact value.

import { Refusal } from "../errors.js";
import { elementCount, formatShape, isFloat, type Matrix } from "../matrix.js";
import { valueAt } from "../rounding.js";

const CHUNK_LENGTH = 2 ** 16;

/** A row of this many values stays within the longest line that can be read. */
const MAX_COLUMNS = 2 ** 21;

function formatNumber(value: number): string {
  if (Number.isFinite(value)) return Object.is(value, -0) ? "-0" : String(value);
  if (Number.isNaN(value)) return "nan";
  return value > 0 ? "inf" : "-inf";
}

/** The element at a row-major index, as text that reads back exactly. */
export function formatElement(matrix: Matrix, index: number): string {
  return formatNumber(valueAt(matrix, index));
}

function* inChunks(count: number, piece: (index: number) => string): Generator<string> {
  let chunk = "";
  for (let index = 0; index < count; index++) {
    chunk += piece(index);
    if (chunk.length >= CHUNK_LENGTH || index === count - 1) {
      yield chunk;
      chunk = "";
    }
  }
}

/** The last two axes. A vector is a column. */
function gridOf(shape: readonly number[]): [rows: number, columns: number] {
  return shape.length < 2 ? [shape[0] ?? 1, 1] : [shape.at(-2) ?? 1, shape.at(-1) ?? 1];
}

/** A row 0,1,2 above fractions is also how pandas names columns. Written 0.0,1.0,2.0, it is plainly data. */
function firstRowNeedsPoints(matrix: Matrix, columns: number): boolean {
  if (columns < 2) return false;
  for (let index = 0; index < matrix.data.length; index++) {
    const value = valueAt(matrix, index);
    if (index < columns ? !Object.is(value, index) : !Number.isSafeInteger(value)) return index >= columns;
  }
  return false;
}

/**
 * The matrix as pieces of text, to be written one after another: a line for each row, with `delimiter`
 * (a space by default) between values. An empty line parts the matrices of a batch.
 */
export function formatMatrix(
  matrix: Matrix,
  options: { readonly delimiter?: string } = {},
): Iterable<string> {
  const { delimiter = " " } = options;
  const [rows, columns] = gridOf(matrix.shape);
  const count = matrix.data.length;
  const separator = (written: number): string => {
    if (written % columns !== 0) return delimiter;
    return written % (rows * columns) === 0 && written < count ? "\n\n" : "\n";
  };
  const pointed = firstRowNeedsPoints(matrix, columns) ? columns : 0;
  return inChunks(
    count,
    (index) => formatElement(matrix, index) + (index < pointed ? ".0" : "") + separator(index + 1),
  );
}

export function* matrixMarketChunks(matrix: Matrix): Generator<string> {
  const [rows, columns] = gridOf(matrix.shape);
  yield `%%MatrixMarket matrix array ${isFloat(matrix.dtype) ? "real" : "integer"} general\n${rows} ${columns}\n`;
  yield* inChunks(
    rows * columns,
    (entry) => `${formatElement(matrix, (entry % rows) * columns + Math.floor(entry / rows))}\n`,
  );
}

function shapeRefusal(shape: readonly number[], limit: string): Refusal {
  return new Refusal(
    `this format ${limit}, and the shape is ${formatShape(shape)}; use .npy or .safetensors`,
  );
}

export function checkGridShape(shape: readonly number[]): void {
  if (shape.length > 2) throw shapeRefusal(shape, "holds at most two axes");
}

export function checkTableShape(shape: readonly number[]): void {
  checkGridShape(shape);
  if (elementCount(shape) === 0) throw shapeRefusal(shape, "cannot hold an empty matrix");
  if (gridOf(shape)[1] > MAX_COLUMNS) throw shapeRefusal(shape, `holds at most ${MAX_COLUMNS} columns`);
}

/**
 * One CSV record, without a line ending. Strings are quoted, and one that a spreadsheet would run as a
 * formula gets a leading apostrophe.
 */
export function formatCsvRow(cells: readonly (string | number)[]): string {
  const formatText = (text: string): string =>
    `"${/^\s*[=+\-@＝＋－＠]|^[\t\r\n]/.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  return cells.map((cell) => (typeof cell === "number" ? formatNumber(cell) : formatText(cell))).join(",");
}
