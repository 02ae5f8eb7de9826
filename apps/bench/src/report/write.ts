// A run's files: every figure as JSON, the tables as Markdown, and the plot.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import type { Outcome } from "../cases/case.js";
import type { Row } from "../cases/row.js";
import { renderPlot } from "./plot.js";
import { renderTable } from "./table.js";

export interface Result extends Outcome {
  readonly id: string;
  readonly section: string;
}

/** The name in the marker is a section's, or `MACHINE`. */
const GENERATED = /(<!-- generated: (.+) -->\n)[^]*?(<!-- end of generated -->)/g;
export const MACHINE = "Machine";

export const readResults = (folder: string): Result[] =>
  JSON.parse(readFileSync(join(folder, "results.json"), "utf8")) as Result[];

const rowsOf = (results: readonly Result[], name: string): Row[] =>
  results.flatMap(({ section, rows }) => (section === name ? rows : []));

function renderMachine(results: readonly Result[]): string {
  const versions = results
    .flatMap(({ measurements }) => measurements)
    .flatMap(({ implementation: { library, backend }, info }) =>
      info ? `- ${[library, backend].filter(Boolean).join(" ")}: ${info.about}` : [],
    );
  const processor = cpus()[0]?.model.trim() ?? "an unnamed processor";
  const machine = `Measured on ${availableParallelism()} cores of ${processor}, with Node ${process.versions.node}:`;
  return `${machine}\n\n${[...new Set(versions)].sort().join("\n")}`;
}

export function renderResults(results: readonly Result[]): string {
  const names = [...new Set(results.map(({ section }) => section))];
  const tables = names.map((name) => `## ${name}\n\n${renderTable(rowsOf(results, name))}`);
  return [...tables, renderMachine(results)].join("\n\n");
}

export function writeResults(folder: string, results: readonly Result[]): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "results.json"), JSON.stringify(results));
  writeFileSync(join(folder, "results.md"), `${renderResults(results)}\n`);
}

export function writePlot(path: string, results: readonly Result[]): void {
  writeFileSync(path, renderPlot(results.flatMap(({ rows }) => rows)));
}

/**
 * Fills the named parts of the manual's page, and leaves the others. A row that was not measured is shown only for its
 * target.
 */
export function renderPage(page: string, results: readonly Result[], names: readonly string[]): string {
  const isShown = ({ measured, target }: Row): boolean => measured !== false || target !== undefined;
  return page.replace(GENERATED, (part, start: string, name: string, end: string) => {
    if (!names.includes(name)) return part;
    const body =
      name === MACHINE ? renderMachine(results) : renderTable(rowsOf(results, name).filter(isShown));
    return `${start}\n${body}\n\n${end}`;
  });
}
