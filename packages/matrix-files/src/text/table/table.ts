// CSV, TSV and whitespace-separated text, as people and spreadsheets save them. The first rows give
// the layout, and the rest are streamed. Whatever is left out unasked gets a notice, and whatever could
// be read in two ways is refused by line and column.

import { plural } from "../../errors.js";
import type { NamedMatrix, Reading } from "../../reading.js";
import type { TextReading } from "../lines.js";
import { Body } from "./body.js";
import { MAX_TITLE_LINES } from "./header.js";
import { findLayout } from "./layout.js";
import { isEmptyRow, type Row, RowJoiner } from "./rows.js";

const HEAD_ROWS = MAX_TITLE_LINES + 20;
const HEAD_LENGTH = 2 ** 17;
/** A header and two rows of data. */
const MIN_LONG_ROWS = 3;

/** Starts with a number, but not as pandas' column numbers or years do. */
const STARTS_AS_DATA = /^\s*(?!0[,;|\s]+1\D|(?:19|20)\d\d\D)[-+]?\d/;
const STARTS_WITH_FRACTION = /^\s*[-+]?\d*\.\d/;

/** Whether `head` is enough to find the layout. Long rows cost much memory, so few are kept. */
function hasEnoughRows(head: readonly Row[], { header }: Reading): boolean {
  const last = head.at(-1)?.text ?? "";
  const isPlainData = (head.length === 1 ? STARTS_AS_DATA : STARTS_WITH_FRACTION).test(last);
  if (last.length > HEAD_LENGTH && isPlainData && (header !== true || head.length > 1)) return true;
  const length = head.reduce((sum, { text }) => sum + text.length, 0);
  const longRows = head.filter(({ text }) => text.length * HEAD_ROWS > HEAD_LENGTH).length;
  return head.length === HEAD_ROWS || (length > HEAD_LENGTH && longRows >= MIN_LONG_ROWS);
}

/** Empty rows, and how many of them have delimiters, directly above the row on `line`. */
interface Gap {
  readonly line: number;
  readonly rows: number;
  readonly delimited: number;
}

export class TableReader {
  readonly #reading: TextReading;
  readonly #joiner = new RowJoiner();
  readonly #head: Row[] = [];
  /** The comment directly above each row of the head that has one. */
  readonly #headComments: Row[] = [];
  readonly #headGaps: Gap[] = [];
  #body: Body | undefined;
  #lastComment: Row | undefined;
  #gap = { rows: 0, delimited: 0 };
  readonly #skipped = { comments: 0, between: 0, outside: 0 };

  constructor(reading: TextReading) {
    // Only a header can give names.
    const hasNames = reading.columns?.some((column) => typeof column === "string");
    this.#reading = hasNames ? { ...reading, header: reading.header ?? true } : reading;
  }

  add(text: string, line: number): void {
    if (this.#joiner.isComment(text)) {
      this.#skipped.comments++;
      this.#lastComment = { text, line };
      return;
    }
    const row = this.#joiner.add(text, line);
    if (!row) return;
    if (isEmptyRow(row.text)) {
      this.#gap.rows++;
      // pandas writes a row of NaN as bare delimiters, so these are not passed over in silence.
      if (/[,;|\t]/.test(row.text)) this.#gap.delimited++;
      return;
    }
    if (this.#body) {
      this.#skipped.between += this.#gap.rows;
      this.#body.add(row);
    } else {
      this.#addToHead(row);
    }
    this.#gap.rows = this.#gap.delimited = 0;
  }

  hasRowAbove(line: number): boolean {
    return (this.#headGaps[0]?.line ?? line) < line;
  }

  #addToHead(row: Row): void {
    this.#head.push(row);
    this.#headGaps.push({ ...this.#gap, line: row.line });
    if (this.#lastComment?.line === row.line - 1) this.#headComments.push(this.#lastComment);
    if (hasEnoughRows(this.#head, this.#reading)) this.#startBody();
  }

  #startBody(): Body {
    const layout = findLayout(this.#head.splice(0), this.#headComments, this.#reading);
    for (const { line, rows, delimited } of this.#headGaps) {
      if (line > layout.sample[0].line) this.#skipped.between += rows;
      else this.#skipped.outside += delimited;
    }
    return (this.#body = new Body(layout, this.#reading));
  }

  finish(): NamedMatrix {
    this.#joiner.finish();
    const body = this.#body ?? this.#startBody();
    const { notify } = this.#reading;
    const { comments, between } = this.#skipped;
    const outside = this.#skipped.outside + this.#gap.delimited;
    if (comments > 0) notify(`skipped ${plural(comments, "comment line")}`);
    if (outside > 0) notify(`skipped ${plural(outside, "row")} of empty cells above or below the data`);
    if (between > 0) notify(`skipped ${plural(between, "empty row")} between rows of data`);
    return body.finish();
  }
}
