// Matrix Market: a banner, a line of sizes, then either every value by columns (array) or
// "row column value" lines (coordinate). A symmetric matrix lists one triangle. The dense matrix
// is allocated only once every promised entry has been seen.

import { type Place, plural, quote, Refusal } from "../errors.js";
import type { Matrix, MatrixData } from "../matrix.js";
import { allocate, checkSize, type Reading } from "../reading.js";
import { forEachLine, type TextReading } from "./lines.js";
import { NumberList, toMatrix } from "./numbers.js";
import { checkWordCount, parseInteger, parseReal, parseWhole } from "./words.js";

interface Banner {
  readonly format: "array" | "coordinate";
  readonly field: "real" | "double" | "integer" | "unsigned-integer" | "pattern";
  readonly symmetry: "general" | "symmetric" | "skew-symmetric" | "hermitian";
}

interface Header extends Banner {
  readonly rows: number;
  readonly columns: number;
  readonly entries: number;
  readonly wordsPerEntry: number;
}

function parseBanner(words: string[], line: number): Banner {
  const choose = <T extends string>(index: number, what: string, choices: T[]): T => {
    const word = words[index] ?? "";
    const choice = choices.find((candidate) => candidate.toLowerCase() === word.toLowerCase());
    if (choice !== undefined) return choice;
    const reason = `the ${what} ${quote(word)} is not supported; expected ${choices.join(", ")}`;
    throw new Refusal(reason, { line, column: index + 1 });
  };
  choose(0, "banner", ["%%MatrixMarket", "%MatrixMarket"]);
  choose(1, "object", ["matrix"]);
  const banner: Banner = {
    format: choose(2, "format", ["array", "coordinate"]),
    field: choose(3, "field", ["real", "double", "integer", "unsigned-integer", "pattern"]),
    symmetry: choose(4, "symmetry", ["general", "symmetric", "skew-symmetric", "hermitian"]),
  };
  if (banner.format === "array" && banner.field === "pattern") {
    throw new Refusal("a pattern needs the coordinate format", { line });
  }
  return banner;
}

/** The first row that an array lists of a column. */
function firstRow({ symmetry }: Banner, column: number): number {
  if (symmetry === "general") return 0;
  return symmetry === "skew-symmetric" ? column + 1 : column;
}

function parseSizes(banner: Banner, words: string[], line: number, reading: TextReading): Header {
  const isArray = banner.format === "array";
  checkWordCount(words, isArray ? 2 : 3, line);
  const [rows = 0, columns = 0, listed] = words.map((word, index) =>
    parseWhole(word, "size", 0, Number.MAX_SAFE_INTEGER, { line, column: index + 1 }),
  );
  if (banner.symmetry !== "general" && rows !== columns) {
    throw new Refusal(`a ${banner.symmetry} matrix must be square, not ${rows} by ${columns}`, { line });
  }
  checkSize("f64", [rows, columns], reading);
  const side = rows - firstRow(banner, 0);
  const entries = listed ?? (banner.symmetry === "general" ? rows * columns : (side * (side + 1)) / 2);
  const wordsPerEntry = (isArray ? 0 : 2) + (banner.field === "pattern" ? 0 : 1);
  // A word takes at least a digit and a separator.
  if (entries * wordsPerEntry * 2 > reading.maxTextBytes) {
    throw new Refusal(`the file is truncated: it is too short for ${entries} entries`, { line });
  }
  if (entries * 8 > reading.maxBytes) {
    throw new Refusal(`${entries} entries take more than the limit of ${reading.maxBytes} bytes`, { line });
  }
  return { ...banner, rows, columns, entries, wordsPerEntry };
}

function parseValue({ field }: Banner, word: string, place: Place, { dtype }: Reading): number {
  if (field === "pattern") return 1;
  return (field === "real" || field === "double" ? parseReal : parseInteger)(word, dtype, place);
}

/** Sets an element, and its image if the matrix has a symmetry. */
function setMirrored(dense: MatrixData, header: Header, row: number, column: number, value: number): void {
  dense[row * header.columns + column] = value;
  if (header.symmetry === "general" || row === column) return;
  // Subtracting keeps the image of a zero positive.
  dense[column * header.columns + row] = header.symmetry === "skew-symmetric" ? 0 - value : value;
}

function fillArray(dense: MatrixData, header: Header, values: NumberList): void {
  for (let column = 0, entry = 0; entry < values.length; column++) {
    for (let row = firstRow(header, column); row < header.rows; row++) {
      setMirrored(dense, header, row, column, values.at(entry++));
    }
  }
}

function fillCoordinates(
  dense: MatrixData,
  header: Header,
  { values, indices }: { values: NumberList; indices: NumberList },
  reading: Reading,
): void {
  const listed = allocate("bool", [header.rows, header.columns], reading);
  let repeats = 0;
  for (let entry = 0; entry < values.length; entry++) {
    const index = indices.at(entry);
    const [row, column] = [Math.floor(index / header.columns), index % header.columns];
    if (header.symmetry !== "general" && row !== column && listed[column * header.columns + row]) {
      throw new Refusal(
        `both (${row + 1}, ${column + 1}) and its mirror image are listed; a ${header.symmetry} file lists one triangle`,
      );
    }
    const earlier = listed[index] ? dense[index] : undefined;
    if (earlier !== undefined) repeats++;
    listed[index] = 1;
    setMirrored(
      dense,
      header,
      row,
      column,
      earlier === undefined ? values.at(entry) : earlier + values.at(entry),
    );
  }
  if (repeats > 0) reading.notify(`summed the values of ${plural(repeats, "repeated coordinate")}`);
}

export async function readMatrixMarket(reading: TextReading): Promise<Matrix> {
  const values = new NumberList();
  const indices = new NumberList();
  const seen: { banner?: Banner; header?: Header } = {};

  function addEntry(header: Header, words: string[], line: number): void {
    if (values.length === header.entries) {
      throw new Refusal(`there are more entries than the ${header.entries} that the header promises`, {
        line,
      });
    }
    checkWordCount(words, header.wordsPerEntry, line);
    const place = { line, column: words.length };
    const value = parseValue(header, words.at(-1) ?? "", place, reading);
    values.push(value);
    if (header.format === "array") return;
    const row = parseWhole(words[0] ?? "", "row", 1, header.rows, { line, column: 1 });
    const column = parseWhole(words[1] ?? "", "column", 1, header.columns, { line, column: 2 });
    if (header.symmetry === "skew-symmetric" && row === column && value !== 0) {
      throw new Refusal("the diagonal of a skew-symmetric matrix must be zero", place);
    }
    indices.push((row - 1) * header.columns + column - 1);
  }

  await forEachLine(reading, (text, line) => {
    const content = text.trim();
    if (content === "" || (seen.banner && content.startsWith("%"))) return;
    const words = content.split(/\s+/);
    if (seen.header) addEntry(seen.header, words, line);
    else if (seen.banner) seen.header = parseSizes(seen.banner, words, line, reading);
    else seen.banner = parseBanner(words, line);
  });

  const { header } = seen;
  if (!header) throw new Refusal("the file is truncated: it ends before the line that gives the sizes");
  if (values.length < header.entries) {
    throw new Refusal(`the file is truncated: it has ${values.length} of its ${header.entries} entries`);
  }
  const shape = [header.rows, header.columns];
  const dense = allocate("f64", shape, reading);
  if (header.format === "array") fillArray(dense, header, values);
  else fillCoordinates(dense, header, { values, indices }, reading);
  return toMatrix(dense, shape, reading);
}
