import { markdownTable } from "markdown-table";
import { threeDigits, type Row } from "../cases/row.js";

/** A driver's words may hold anything. */
const cell = (text: string): string => text.replace(/[|<\\]/g, "\\$&").replace(/\p{Cc}/gu, " ");

function verdict({ ratio, target }: Row): string {
  if (target === undefined) return "";
  return `≥ ${target}${ratio === undefined ? "" : ratio >= target ? ": met" : ": **missed**"}`;
}

export function renderTable(rows: readonly Row[]): string {
  const body = rows.map((row) =>
    [
      row.title,
      row.subject,
      row.baselines,
      row.ratio === undefined ? "" : threeDigits(row.ratio),
      verdict(row),
    ].map(cell),
  );
  return markdownTable([["Case", "Samebit", "Against", "Ratio", "Target"], ...body], {
    alignDelimiters: false,
  });
}
