// Switches as rows of data, and as Markdown tables under their groups' headings.

import type { Declaration, SwitchValue } from "./kinds.js";
import { expectation, formatValue } from "./parse.js";
import { visible } from "./quote.js";
import type { SwitchSet } from "./switch-set.js";

/** One switch as it stands in one environment. */
export interface ListedSwitch {
  readonly name: string;
  readonly group: string;
  readonly module: string;
  readonly description: string;
  /** What is valid, in words. */
  readonly expected: string;
  readonly default: SwitchValue | undefined;
  readonly value: SwitchValue | undefined;
  /** `default` also where the variable is set but was refused. */
  readonly origin: "environment" | "default";
  /** The variable's text, where it has one. */
  readonly raw: string | undefined;
}

/** Each declaration once, though a set be given twice. */
export function declarations(sets: readonly SwitchSet[]): (Declaration & { module: string })[] {
  const all = sets.flatMap(({ module, switches }) =>
    Object.values(switches).map((one) => ({ ...one, module })),
  );
  return [...new Map(all.map((one) => [`${one.name} ${one.module}`, one])).values()];
}

/** The value, origin and module of each switch, from `environment.list(sets)`. */
export function listingMarkdown(listing: readonly ListedSwitch[]): string {
  return groupedTables(listing, ["Switch", "Value", "Origin", "Module", "Meaning"], (row) => [
    code(row.name),
    valueCell(row.value),
    row.origin,
    code(row.module),
    prose(row.description),
  ]);
}

/** A reference page. It depends on no environment, so a test can compare it with a committed file. */
export function referenceMarkdown(sets: readonly SwitchSet[]): string {
  const current = groupedTables(
    declarations(sets),
    ["Switch", "Takes", "Default", "Module", "Meaning"],
    (row) => [
      code(row.name),
      row.kind === "flag" ? "on or off" : prose(expectation(row)),
      valueCell(row.default),
      code(row.module),
      prose(row.description),
    ],
  );
  const retired = [...new Map(sets.flatMap((set) => Object.entries(set.retired)))].map(
    ([name, replacement]) => [code(name), replacement === null ? "nothing" : code(replacement)],
  );
  return retired.length > 0 ? `${current}\n${section("Retired", ["Name", "Replaced by"], retired)}` : current;
}

function groupedTables<Row extends { readonly group: string }>(
  rows: readonly Row[],
  header: string[],
  cells: (row: Row) => string[],
): string {
  return [...new Set(rows.map(({ group }) => group))]
    .map((group) => section(group, header, rows.filter((row) => row.group === group).map(cells)))
    .join("\n");
}

function section(title: string, header: string[], rows: string[][]): string {
  const lines = [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |\n`);
  return `## ${visible(title)}\n\n${lines.join("")}`;
}

function valueCell(value: SwitchValue | undefined): string {
  if (value === undefined) return "unset";
  return formatValue(value) === "" ? "empty" : code(formatValue(value));
}

/** A declaration's own words, which may use Markdown. */
function prose(text: string): string {
  return visible(text).replaceAll("|", "\\|");
}

/** Anyone's text. The fence is longer than any run of backticks inside, so nothing in it becomes markup. */
function code(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const fence = "`".repeat(longestRun + 1);
  const padding = longestRun > 0 ? " " : "";
  // Some renderers let a backslash cancel the one that protects the bar, which would end the cell.
  return fence + padding + prose(text.replaceAll("\\|", "\\u{5c}|")) + padding + fence;
}
