// One HTML page that loads nothing. Every string goes through `htmlEscape`, and the page's own policy
// forbids scripts as well.

import { htmlEscape } from "escape-goat";
import { printable } from "../terminal/output.js";
import { isNumeric, withoutEmptyColumns, type Table } from "../terminal/table.js";
import { renderPlot } from "./plots.js";
import type { BarPlot, Report, Section } from "./report.js";

/** More plots than this make a page too slow to open. The table still has every figure. */
const MAX_PLOTS = 60;

/** The colours of the words in a column named Result. */
const TONES = new Map([
  ...["same", "reference"].map((word) => [word, "good"] as const),
  ...["different", "failed", "crashed", "hung"].map((word) => [word, "bad"] as const),
]);

const STYLE = `
:root { color-scheme: light dark; --good: #17733a; --bad: #b3261e; --line: #8884; --tint: #8881; }
@media (prefers-color-scheme: dark) { :root { --good: #6fd08c; --bad: #ff8a80; } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h1, h2, figcaption, .summary { overflow-wrap: anywhere; }
h2 { font-size: 1.15rem; margin: 2rem 0 0.5rem; }
.summary { font-size: 1.1rem; border-left: 4px solid; padding: 0.5rem 1rem; background: var(--tint); }
.good { color: var(--good); font-weight: 600; }
.bad { color: var(--bad); font-weight: 600; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; min-width: 100%; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 0.3rem 0.6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; white-space: nowrap; }
td:last-child { white-space: normal; overflow-wrap: anywhere; }
.number { text-align: right; }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)); gap: 1rem 2rem; }
figure { margin: 0; }
figcaption { font-weight: 600; }
pre { font-size: 13px; background: var(--tint); padding: 0.75rem; white-space: pre-wrap; overflow-wrap: anywhere; }
details { margin: 0.5rem 0; }
summary { cursor: pointer; }
small { opacity: 0.7; }`;

const escape = (text: string | number | undefined): string => htmlEscape(printable(String(text ?? "")));

function renderTable(given: Table): string {
  const table = withoutEmptyColumns(given);
  const numeric = table.header.map((_, at) => isNumeric(table, at));
  const renderRow = (tag: string, row: Table["rows"][number]): string => {
    const cells = row.map((cell, at) => {
      const look = numeric[at]
        ? "number"
        : table.header[at] === "Result"
          ? TONES.get(String(cell))
          : undefined;
      return `<${tag}${look ? ` class="${look}"` : ""}>${escape(cell)}</${tag}>`;
    });
    return `<tr>${cells.join("")}</tr>\n`;
  };
  const body = table.rows.map((row) => renderRow("td", row)).join("");
  return `<h2>Results</h2>\n<div class="scroll"><table><thead>${renderRow("th", table.header)}</thead><tbody>\n${body}</tbody></table></div>`;
}

function renderPlots(plots: readonly BarPlot[]): string {
  if (plots.length === 0) return "";
  const labels = [...new Set(plots.flatMap(({ bars }) => bars.map(({ label }) => label)))];
  const figures = plots
    .slice(0, MAX_PLOTS)
    .map(
      (one) => `<figure><figcaption>${escape(one.title)}</figcaption>${renderPlot(one, labels)}</figure>\n`,
    );
  const rest = plots.length > MAX_PLOTS ? `<p>The table has ${plots.length - MAX_PLOTS} more.</p>` : "";
  return `<h2>Speed</h2>\n<div class="plots">\n${figures.join("")}</div>${rest}`;
}

function renderSection({ title, remark, lines, open }: Section): string {
  const text = `<pre>${lines.map(escape).join("\n")}</pre>`;
  const heading = `${escape(title)} <small>${escape(remark)}</small>`;
  return open
    ? `<h2>${heading}</h2>\n${text}\n`
    : `<details><summary>${heading}</summary>${text}</details>\n`;
}

export function renderPage({ title, summary, failed, table, plots, sections }: Report): string {
  const filled = sections.filter(({ lines }) => lines.length > 0);
  const folded = filled.filter(({ open }) => !open);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${escape(title)} · Samebit</title>
<style>${STYLE}
</style>
</head>
<body>
<h1>${escape(title)}</h1>
<p class="summary ${failed ? "bad" : "good"}">${escape(summary)}</p>
${filled
  .filter(({ open }) => open)
  .map(renderSection)
  .join("")}${renderTable(table)}
${renderPlots(plots)}
${folded.length > 0 ? `<h2>Details</h2>\n${folded.map(renderSection).join("")}` : ""}</body>
</html>
`;
}
