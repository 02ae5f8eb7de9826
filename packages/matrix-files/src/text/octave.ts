// Octave's own text format: `# keyword: value` lines, then numbers in an order that the type decides.
// Read as a table, most of its types would give another matrix.

import { type Place, plural, quote, Refusal } from "../errors.js";
import { elementCount, type Matrix, type MatrixData } from "../matrix.js";
import { allocate, checkSize, type Reading } from "../reading.js";
import { NumberList, toMatrix } from "./numbers.js";
import { checkWordCount, parseInteger, parseReal, parseWhole } from "./words.js";

type Storage = "scalar" | "full" | "diagonal" | "permutation" | "sparse";

const STORAGES: readonly (readonly [RegExp, Storage])[] = [
  [/^(?:bool|(?:float |u?int\d+ )?scalar)$/, "scalar"],
  [/^(?:null_|bool |float |u?int\d+ )?matrix$/, "full"],
  [/^(?:float )?diagonal matrix$/, "diagonal"],
  [/^permutation matrix$/, "permutation"],
  [/^sparse (?:bool )?matrix$/, "sparse"],
];

const KEYWORD = /^\s*[#%] (name|type|rows|columns|ndims|size|orient|nnz): *(.*?)\s*$/;
const TYPE =
  /^(?:global )?(?:(?:(?:float|sparse|complex|bool|diagonal|permutation|u?int\d+) )*(?:matrix|scalar)|bool|(?:\w+_)?(?:range|string|matrix)|cell|(?:scalar )?struct|class|object|(?:inline )?function(?: handle)?|lazy_index)$/;

/** Whether these two lines open a variable. A table's own comments may also give a name and a type. */
export function opensOctaveVariable(previous: string, text: string): boolean {
  const [, keyword, type = ""] = KEYWORD.exec(text) ?? [];
  return keyword === "type" && TYPE.test(type) && KEYWORD.exec(previous)?.[1] === "name";
}

/** What the lines of numbers must hold. */
interface Plan {
  readonly shape: readonly number[];
  readonly lines: number;
  readonly wordsPerLine: number;
}

export class OctaveReader {
  readonly #reading: Reading;
  readonly #keywords = new Map<string, string>();
  readonly #values = new NumberList();
  #storage: Storage | undefined;
  #isInteger = false;
  #plan: Plan | undefined;

  constructor(reading: Reading) {
    this.#reading = reading;
  }

  add(text: string, line: number): void {
    const [, keyword, value = ""] = KEYWORD.exec(text) ?? [];
    if (keyword === "name" && this.#storage) {
      const names = `${quote(this.#keywords.get("name") ?? "")} and ${quote(value)}`;
      throw new Refusal(`Octave saved several variables here, ${names} among them; save one to a file`, {
        line,
      });
    }
    if (keyword === "type") this.#setType(value.replace(/^global /, ""), line);
    else if (keyword !== undefined) this.#keywords.set(keyword, value);
    else if (!/^\s*(?:[#%]|$)/.test(text)) this.#addNumbers(text.trim().split(/\s+/), line);
  }

  #setType(type: string, line: number): void {
    // The result of `find` wraps a matrix, which follows.
    if (type === "lazy_index") return;
    this.#storage = STORAGES.find(([pattern]) => pattern.test(type))?.[1];
    this.#isInteger = type.includes("int");
    if (this.#storage) return;
    const remedy = type.endsWith("range") ? "save [x], which is a matrix" : "save one real matrix";
    throw new Refusal(`Octave's type ${quote(type)} is not supported; ${remedy}`, { line });
  }

  #size(keyword: string, place: Place): number {
    const word = this.#keywords.get(keyword);
    if (word === undefined) throw new Refusal(`Octave's "# ${keyword}:" line is missing`, place);
    return parseWhole(word, keyword, 0, Number.MAX_SAFE_INTEGER, place);
  }

  #planFromKeywords(place: Place): Plan {
    if (this.#storage === "scalar") return { shape: [1, 1], lines: 1, wordsPerLine: 1 };
    if (this.#storage === "permutation") {
      const size = this.#size("size", place);
      return { shape: [size, size], lines: size, wordsPerLine: 1 };
    }
    const shape = [this.#size("rows", place), this.#size("columns", place)] as const;
    if (this.#storage === "diagonal") return { shape, lines: Math.min(...shape), wordsPerLine: 1 };
    if (this.#storage === "sparse") return { shape, lines: this.#size("nnz", place), wordsPerLine: 3 };
    return { shape, lines: shape[0], wordsPerLine: shape[1] };
  }

  /** With `ndims`, the first line of numbers is the shape. */
  #planFromShape(words: string[], line: number): Plan {
    checkWordCount(words, this.#size("ndims", { line }), line);
    const shape = words.map((word) => parseWhole(word, "size", 0, Number.MAX_SAFE_INTEGER, { line }));
    return { shape, lines: elementCount(shape), wordsPerLine: 1 };
  }

  #addNumbers(words: string[], line: number): void {
    if (!this.#plan) {
      const isShape = this.#keywords.has("ndims");
      this.#plan = isShape ? this.#planFromShape(words, line) : this.#planFromKeywords({ line });
      checkSize("f64", this.#plan.shape, this.#reading);
      if (isShape) return;
    }
    const { shape, lines, wordsPerLine } = this.#plan;
    if (this.#values.length >= Math.min(lines, elementCount(shape)) * wordsPerLine) {
      throw new Refusal("there are more numbers than Octave's header promises", { line });
    }
    checkWordCount(words, wordsPerLine, line);
    const indices = this.#storage === "sparse" ? 2 : this.#storage === "permutation" ? 1 : 0;
    for (const [index, word] of words.entries()) {
      const place = { line, column: index + 1 };
      const value =
        index < indices
          ? parseWhole(word, "index", 1, shape[index] ?? 0, place) - 1
          : this.#parseValue(word, place);
      this.#values.push(value);
    }
  }

  #parseValue(word: string, place: Place): number {
    // Octave's missing value is one of the NaNs.
    if (word === "NA") return NaN;
    return (this.#isInteger ? parseInteger : parseReal)(word, this.#reading.dtype, place);
  }

  #scatter(dense: MatrixData, shape: readonly number[]): void {
    const values = this.#values;
    const [, columns = 0] = shape;
    const byRows = this.#keywords.get("orient") === "r";
    for (let entry = 0; entry < values.length; entry++) {
      const value = values.at(entry);
      if (this.#storage === "diagonal") dense[entry * columns + entry] = value;
      else if (this.#storage === "permutation")
        dense[byRows ? entry * columns + value : value * columns + entry] = 1;
      else if (this.#storage === "full") dense[rowMajorIndex(entry, shape)] = value;
      else if (entry % 3 === 2) dense[values.at(entry - 2) * columns + values.at(entry - 1)] = value;
    }
  }

  finish(): Matrix {
    const { shape, lines, wordsPerLine } = this.#plan ?? this.#planFromKeywords({});
    const { length } = this.#values;
    if (length < lines * wordsPerLine) {
      throw new Refusal(
        `the file is truncated: it has ${length} of its ${plural(lines * wordsPerLine, "number")}`,
      );
    }
    const isRowMajor =
      this.#storage === "scalar" || (this.#storage === "full" && !this.#keywords.has("ndims"));
    if (isRowMajor) return toMatrix(this.#values, shape, this.#reading);
    const dense = allocate("f64", shape, this.#reading);
    this.#scatter(dense, shape);
    return toMatrix(dense, shape, this.#reading);
  }
}

function rowMajorIndex(columnMajorIndex: number, shape: readonly number[]): number {
  let index = 0;
  let rest = columnMajorIndex;
  for (const length of shape) {
    index = index * length + (rest % length);
    rest = Math.floor(rest / length);
  }
  return index;
}
