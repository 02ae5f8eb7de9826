// Chooses a reader by extension.

import { stat } from "node:fs/promises";
import { readNpyFile } from "./binary/npy.js";
import { readNpz } from "./binary/npz.js";
import { readSafetensors } from "./binary/safetensors.js";
import { aboutFile, namingFile, Refusal } from "./errors.js";
import { checkDType, type DType } from "./matrix.js";
import { byExtension, locate } from "./paths.js";
import {
  DEFAULT_MAX_BYTES,
  type NamedMatrix,
  noteUnusedColumns,
  PROGRAM_REMEDIES,
  type Reading,
  type ReadOptions,
} from "./reading.js";
import { readMatrixMarket } from "./text/matrix-market.js";
import { readPlainText } from "./text/plain-text.js";

const readers: Record<string, (reading: Reading, tensor: string | undefined) => Promise<NamedMatrix>> = {
  ".npy": readNpyFile,
  ".npz": readNpz,
  ".safetensors": readSafetensors,
  ".mtx": readMatrixMarket,
  ".mtx.gz": readMatrixMarket,
  ".csv": readPlainText,
  ".tsv": readPlainText,
  ".txt": readPlainText,
  ".dat": readPlainText,
};

function isColumn(column: unknown): boolean {
  return typeof column === "number" ? Number.isInteger(column) && column >= 0 : typeof column === "string";
}

function checkOptions({ dtype, decimal, header, index, columns, maxBytes }: ReadOptions): void {
  if (dtype !== undefined) checkDType(dtype);
  if (![undefined, ".", ","].includes(decimal)) throw new Refusal('the decimal option must be "." or ","');
  for (const [name, value] of Object.entries({ header, index })) {
    if (![undefined, true, false].includes(value))
      throw new Refusal(`the ${name} option must be true or false`);
  }
  if (columns !== undefined && !(Array.isArray(columns) && columns.length > 0 && columns.every(isColumn))) {
    throw new Refusal("the columns option must list one or more names, or positions from 0");
  }
  if (maxBytes !== undefined && !(maxBytes >= 0)) throw new Refusal("the maxBytes option must be 0 or more");
}

/**
 * Reads the matrix at `path`, which may be `file#tensor` for `.npz` and `.safetensors`. `notices` tells
 * what was skipped or changed, in lines meant for the user. Rejects with a `MatrixFileError`.
 */
export function readMatrix<T extends DType>(
  path: string,
  options: ReadOptions & { readonly dtype: T },
): Promise<NamedMatrix & { readonly dtype: T; notices: string[] }>;
/** Without a `dtype`, the type is the file's. */
export function readMatrix(path: string, options?: ReadOptions): Promise<NamedMatrix & { notices: string[] }>;
export function readMatrix(
  path: string,
  options: ReadOptions = {},
): Promise<NamedMatrix & { notices: string[] }> {
  return namingFile(path, async () => {
    checkOptions(options);
    const { file, tensor } = locate(path);
    const stats = await stat(file);
    if (!stats.isFile()) throw new Refusal(stats.isDirectory() ? "this is a folder" : "not a regular file");
    const read = byExtension(file, readers, "read");
    if (stats.size === 0) throw new Refusal("the file is empty");
    const notices: string[] = [];
    const reading: Reading = {
      ...options,
      file,
      sizeBytes: stats.size,
      maxBytes: options.maxBytes ?? DEFAULT_MAX_BYTES,
      remedies: options.remedies ?? PROGRAM_REMEDIES,
      notify: (notice) => notices.push(aboutFile(path, notice)),
    };
    if (read !== readPlainText) noteUnusedColumns(reading);
    return { ...(await read(reading, tensor)), notices };
  });
}
