// Bar plots as SVG text, drawn here so that the page needs no script.

import { barX, plot, ruleX, text } from "@observablehq/plot";
import { parseHTML } from "linkedom";
import type { BarPlot } from "./report.js";

const CHARACTER_PIXELS = 7;
const BAR_PIXELS = 26;

interface Serialisable {
  readonly outerHTML: string;
}

/** `labels` fixes each label's colour, so that it is the same in all of a page's plots. */
export function renderPlot({ unit, bars }: BarPlot, labels: readonly string[]): string {
  const { document } = parseHTML("<!doctype html><html></html>") as unknown as { document: never };
  const longest = labels.reduce((most, label) => Math.max(most, label.length), 0);
  const position = { x: "value", y: "label" };
  const figure = plot({
    document,
    width: 480,
    height: 50 + BAR_PIXELS * bars.length,
    marginLeft: Math.min(16 + CHARACTER_PIXELS * longest, 240),
    marginRight: 50,
    marginTop: 6,
    marginBottom: 44,
    style: { fontSize: "12px" },
    x: { label: unit, labelArrow: "none", labelAnchor: "center", grid: true, ticks: 4 },
    y: { label: null, tickSize: 0, domain: bars.map(({ label }) => label) },
    color: { domain: labels },
    marks: [
      barX(bars, { ...position, fill: "label" }),
      text(bars, {
        ...position,
        text: ({ value }: { value: number }) => String(Number(value.toPrecision(3))),
        textAnchor: "start",
        dx: 4,
      }),
      ruleX([0]),
    ],
  }) as unknown as Serialisable;
  return figure.outerHTML;
}
