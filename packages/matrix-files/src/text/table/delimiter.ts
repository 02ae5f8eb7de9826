// The delimiter of a table, and the number of cells in a row, from its first rows.

import { quote, Refusal } from "../../errors.js";
import { hasExtension } from "../../paths.js";
import type { Reading } from "../../reading.js";
import type { TextReading } from "../lines.js";
import { type Delimiter, isNumberRow, resemblesValue, type SplitRow, trySplit } from "./cells.js";
import type { Row } from "./rows.js";

export interface Grid {
  readonly delimiter: Delimiter;
  readonly cellCount: number;
  readonly rows: readonly SplitRow[];
}

/** Those that can never be part of a number come first. */
function candidates({ file, decimal }: TextReading): Delimiter[] {
  return decimal === "," || hasExtension(file, ".tsv") ? [";", "\t", "|", " "] : [";", "\t", "|", ",", " "];
}

function split(rows: readonly Row[], delimiter: Delimiter): SplitRow[] {
  return rows.map((row) => trySplit(row, delimiter));
}

/** A row made only of numbers settles the matter. */
function byNumberRow(rows: readonly Row[], delimiters: readonly Delimiter[]): Grid | undefined {
  for (const row of rows) {
    for (const delimiter of delimiters) {
      const tried = trySplit(row, delimiter);
      if (tried.cells.length < 2 || !isNumberRow(tried)) continue;
      const all = rows.map((other) => (other === row ? tried : trySplit(other, delimiter)));
      return { delimiter, cellCount: tried.cells.length, rows: all };
    }
  }
  return undefined;
}

/** Scores a delimiter by the rows with values that it cuts alike, and by whether a header agrees. */
function score(rows: readonly Row[], delimiter: Delimiter): Grid & { readonly score: number } {
  const all = split(rows, delimiter);
  const counts = new Map<number, number>();
  for (const { cells } of all) {
    if (cells.length > 1 && cells.some(resemblesValue))
      counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  }
  const [cellCount, alike] = [...counts].reduce(
    (best, entry) => (entry[1] >= best[1] ? entry : best),
    [1, 0],
  );
  const names = all.filter(({ cells }) => !cells.some(resemblesValue)).map(({ cells }) => cells.length);
  const agreement = names.includes(cellCount) ? 0.5 : names.includes(cellCount - 1) ? 0.25 : 0;
  return { delimiter, cellCount, rows: all, score: alike > 0 ? alike + agreement : 0 };
}

/** For a table that has text in every row. */
function byLikeRows(
  rows: readonly Row[],
  delimiters: readonly Delimiter[],
  reading: Reading,
): Grid | undefined {
  const scored = delimiters.map((delimiter) => score(rows, delimiter)).sort((a, b) => b.score - a.score);
  const [best, next] = scored;
  if (!best || best.score === 0) return undefined;
  const last = rows.at(-1);
  const isTie = best.delimiter === "," && next?.score === best.score && reading.decimal === undefined;
  if (isTie && last && /^[^,]*\s-?\d+,\d+(?:\s|$)/.test(last.text)) {
    throw new Refusal(
      `the comma in ${quote(last.text)} may part cells or mark decimals; give ${reading.remedies.decimal}`,
      { line: last.line },
    );
  }
  return best;
}

export function findGrid(head: readonly Row[], reading: TextReading): Grid {
  // Excel reads and writes a first line such as `sep=;`.
  const declared = /^"?sep=([;\t|,])"?$/i.exec(head[0]?.text ?? "")?.[1] as Delimiter | undefined;
  const rows = declared ? head.slice(1) : head;
  const delimiters = declared ? [declared] : candidates(reading);
  const grid = byNumberRow(rows, delimiters);
  if (grid) return grid;
  // One column shows no delimiter. Taking the comma makes a later 2,5 a ragged row and not a guess.
  const delimiter = delimiters.includes(",") ? "," : (declared ?? ";");
  const oneColumn = { delimiter, cellCount: 1, rows: split(rows, delimiter) };
  if (oneColumn.rows.slice(1).some(isNumberRow)) return oneColumn;
  return byLikeRows(rows, delimiters, reading) ?? oneColumn;
}
