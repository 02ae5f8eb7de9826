// What every reader is given, and the limit that all of them keep.

import { Refusal } from "./errors.js";
import { type DType, elementCount, formatShape, type Matrix, type MatrixData, storage } from "./matrix.js";

/** How the caller's users spell each option that a refusal or a notice may tell them to give. */
export interface Remedies {
  readonly header: string;
  readonly noHeader: string;
  readonly index: string;
  readonly columns: string;
  readonly decimal: string;
}

export const PROGRAM_REMEDIES: Remedies = {
  header: "header: true",
  noHeader: "header: false",
  index: "index: true",
  columns: "the columns option",
  decimal: "the decimal option",
};

export interface ReadOptions {
  /** Converts the values, rounding once to nearest even. Without it, a value that would change is an error. */
  readonly dtype?: DType | undefined;
  /** The decimal mark of a CSV, TSV or text file, for one whose own numbers do not settle it. */
  readonly decimal?: "." | "," | undefined;
  /** Whether a text table's first row, below any titles, names the columns. Without it, the file must show. */
  readonly header?: boolean | undefined;
  /** Whether a text table's first column labels the rows, and is left out. Without it, the file must show. */
  readonly index?: boolean | undefined;
  /** The columns to read from a text table, in order: names, or positions in the file from 0. */
  readonly columns?: readonly (string | number)[] | undefined;
  /** The spelling of options in messages, such as `--no-header`. The default is a program's. */
  readonly remedies?: Remedies | undefined;
  /** The largest result, 4 GiB by default. Text counts as f64, whatever `dtype` says. */
  readonly maxBytes?: number | undefined;
  /** Stops the read, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

export interface NamedMatrix extends Matrix {
  /** A name for each column of the matrix, if it comes from a text table with a header. */
  readonly columnNames?: string[];
}

export interface Reading extends ReadOptions {
  readonly file: string;
  readonly sizeBytes: number;
  readonly maxBytes: number;
  readonly remedies: Remedies;
  /** Tells the user of something that was skipped or changed. */
  readonly notify: (notice: string) => void;
}

export const DEFAULT_MAX_BYTES = 2 ** 32;

/** Deflate expands by less than this, which bounds what a compressed file can hold. */
export const MAX_INFLATION = 1032;

/** A caller may give one set of options for files of several formats, so this is not an error. */
export function noteUnusedColumns({ columns, notify, remedies }: Reading): void {
  if (columns) notify(`read every column, since ${remedies.columns} is for text tables`);
}

export function checkSize(dtype: DType, shape: readonly number[], { maxBytes }: Reading): void {
  const sizeBytes = elementCount(shape) * storage[dtype].BYTES_PER_ELEMENT;
  if (sizeBytes > maxBytes) {
    throw new Refusal(
      `a dense ${formatShape(shape)} ${dtype} matrix takes ${sizeBytes} bytes; the limit is ${maxBytes}`,
    );
  }
}

/** Zeroed storage for a matrix that is within the limit. */
export function allocate(dtype: DType, shape: readonly number[], reading: Reading): MatrixData {
  checkSize(dtype, shape, reading);
  const count = elementCount(shape);
  try {
    return new storage[dtype](count);
  } catch {
    throw new Refusal(`there is not enough memory for a ${formatShape(shape)} ${dtype} matrix`);
  }
}
