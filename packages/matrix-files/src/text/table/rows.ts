// Lines as the rows of a table. A row spans several lines where a quoted cell does.

import { Refusal } from "../../errors.js";
import { MAX_LINE_LENGTH } from "../lines.js";

export interface Row {
  readonly text: string;
  readonly line: number;
}

const MAX_LINES_IN_ROW = 100;

/** A spreadsheet's error values, which it translates: #DIV/0!, #¡VALOR!, #N/A, #Н/Д, and words for the last. */
const ERROR_VALUE =
  /[¡¿]?[\p{Lu}/0._]+[!?]|\p{Lu}\/\p{Lu}|(?:NV|YOK|HIÁNYZIK|NENÍ_K_DISPOZICI)(?![\p{L}\d])/u;
/** Error values, and the #### of a column that is too narrow, are cells. */
const COMMENT = new RegExp(`^\\s*#(?!${ERROR_VALUE.source}|#*[,;|]|#+\\t)`, "u");
const EMPTY_ROW = /^[\s,;|]*$/;

/** Whether a quoted cell goes on in the next line. A quote inside a word, as in 5" disk, opens none. */
function endsInQuotes(text: string): boolean {
  return /(?:^|[,;|\s])"/.test(text.replaceAll('""', "").replace(/(?<=^|[,;|\s])"[^"]*"/g, "_"));
}

/** A lone "" is how an empty cell is written in a table of one column, so it is not an empty row. */
export function isEmptyRow(text: string): boolean {
  return (
    EMPTY_ROW.test(text) ||
    (text.includes('""') && text.trim() !== '""' && EMPTY_ROW.test(text.replaceAll('""', "")))
  );
}

export class RowJoiner {
  #open: Row | undefined;

  isComment(text: string): boolean {
    return !this.#open && COMMENT.test(text);
  }

  /** The row that this line ends, if it ends one. */
  add(text: string, line: number): Row | undefined {
    const open = this.#open;
    if (open && (line - open.line > MAX_LINES_IN_ROW || open.text.length > MAX_LINE_LENGTH)) this.finish();
    const row = open ? { text: `${open.text}\n${text}`, line: open.line } : { text, line };
    this.#open = row.text.includes('"') && endsInQuotes(row.text) ? row : undefined;
    return this.#open ? undefined : row;
  }

  finish(): void {
    if (this.#open) throw new Refusal("a quote is not closed", { line: this.#open.line });
  }
}
