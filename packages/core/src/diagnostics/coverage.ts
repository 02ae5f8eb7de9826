// Counts what kinds of call a program makes. Rows are appended, so many processes can share one table.

import { defineSwitches, path } from "@samebit/env-registry";
import { elementCount, type View } from "@samebit/generators";
import type { Host } from "../host.js";
import { atCloseOrExit } from "../platform.js";
import { isContiguous } from "../graph/layout.js";
import { safeName, writeFiles, type Observer } from "./observer.js";

export const coverageSwitches = defineSwitches({
  module: "@samebit/core",
  prefix: "SAMEBIT_",
  switches: {
    file: path({
      name: "COVERAGE",
      group: "Measuring",
      description:
        "Path for a tab-separated table of operator, backend, dtype, rank, size class, layout and count. Each runtime appends its rows.",
    }),
  },
});

const HEADER = "operator\tbackend\tdtype\trank\tsize\tlayout\tcount\n";

function sizeClass(views: readonly View[]): string {
  const count = Math.max(0, ...views.map(({ shape }) => elementCount(shape)));
  return count === 0 ? "empty" : count <= 2 ** 10 ? "small" : count <= 2 ** 20 ? "medium" : "large";
}

export function coverageObservers(host: Host): Observer[] {
  const { file } = host.environment.read(coverageSwitches);
  if (file === undefined) return [];
  const counts = new Map<string, number>();
  const save = atCloseOrExit(() =>
    writeFiles("SAMEBIT_COVERAGE", host, (fs) => {
      const rows = [...counts].map(([row, count]) => `${row}\t${count}\n`).sort();
      const fresh = !fs.statSync(file, { throwIfNoEntry: false })?.size;
      fs.appendFileSync(file, (fresh ? HEADER : "") + rows.join(""));
    }),
  );
  return [
    {
      wrap: (inner) => ({ close: () => inner.close().finally(save) }),
      call({ name, backend, views }) {
        const layout = views.every(isContiguous) ? "contiguous" : "strided";
        const row = [
          safeName(name),
          backend,
          views[0]?.type,
          views[0]?.shape.length,
          sizeClass(views),
          layout,
        ].join("\t");
        counts.set(row, (counts.get(row) ?? 0) + 1);
      },
    },
  ];
}
