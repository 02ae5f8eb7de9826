import { barX, plot, ruleX, text, tickX } from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { threeDigits, type Row } from "../cases/row.js";

const ROW_PIXELS = 22;

interface Svg {
  setAttribute(name: string, value: string): void;
  readonly outerHTML: string;
}

/** Each ratio to a peer, as a bar from 1, with a tick at its target. */
export function renderPlot(rows: readonly Row[]): string {
  const bars = rows.flatMap(({ plotLabel: label, ratio, target }) =>
    label && ratio !== undefined ? { label, ratio, target } : [],
  );
  const ratios = bars.map(({ ratio }) => ratio);
  const { document } = parseHTML("<!doctype html><html></html>") as unknown as { document: never };
  const svg = plot({
    document,
    width: 900,
    height: 60 + ROW_PIXELS * bars.length,
    marginLeft: 480,
    marginBottom: 44,
    style: { fontSize: "12px", background: "white", color: "black" },
    x: {
      type: "log",
      base: 2,
      domain: [Math.min(0.5, ...ratios) / 1.2, Math.max(2, ...ratios) * 1.6],
      tickFormat: (value: number) => `${value}×`,
      label: "Speed as a multiple of the fastest peer's (ticks are targets)",
      labelArrow: "none",
      labelAnchor: "center",
      grid: true,
    },
    y: { label: null, tickSize: 0, domain: bars.map(({ label }) => label) },
    marks: [
      barX(bars, {
        y: "label",
        x1: 1,
        x2: "ratio",
        fill: ratios.map((ratio) => (ratio < 1 ? "#e39a5c" : "#6d9fd6")),
      }),
      ruleX([1]),
      tickX(bars, { y: "label", x: "target", strokeWidth: 2 }),
      text(bars, {
        y: "label",
        x: ratios.map((ratio) => Math.max(ratio, 1)),
        text: ratios.map(threeDigits),
        textAnchor: "start",
        dx: 5,
      }),
    ],
  }) as unknown as Svg;
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  return `${svg.outerHTML}\n`;
}
