// `--report`: a page, or its table as CSV.

import { extname } from "node:path";
import { formatCsvRow } from "@samebit/matrix-files";
import { Failure } from "../failure.js";
import type { Table } from "../terminal/table.js";
import { checkWritable, writeText } from "../text-files.js";
import type { Report } from "./report.js";

const formatOf = (path: string): string => extname(path).toLowerCase();

/** Call it before the work. `taken` are the command's other files. */
export async function checkReportPath(path: string, taken?: readonly (string | undefined)[]): Promise<void> {
  if (![".html", ".htm", ".csv"].includes(formatOf(path)))
    throw new Failure(`--report ${path}: the name must end in .html or .csv`);
  await checkWritable(path, taken);
}

function csvOf({ header, rows }: Table): string {
  return [header, ...rows].map((row) => `${formatCsvRow(row.map((cell) => cell ?? ""))}\n`).join("");
}

export async function writeReport(path: string, report: Report): Promise<void> {
  await writeText(
    path,
    formatOf(path) === ".csv" ? csvOf(report.table) : (await import("./page.js")).renderPage(report),
  );
}
