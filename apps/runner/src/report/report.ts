// What a report holds, whichever form it is written in.

import type { Table } from "../terminal/table.js";

export interface BarPlot {
  readonly title: string;
  /** The axis's label. */
  readonly unit: string;
  readonly bars: readonly { readonly label: string; readonly value: number }[];
}

export interface Section {
  readonly title: string;
  readonly remark?: string;
  /** A section with none is left out. */
  readonly lines: readonly string[];
  /** It is shown in full, above the table. Others are folded away at the end. */
  readonly open?: boolean;
}

/** All its strings are plain text. */
export interface Report {
  readonly title: string;
  readonly summary: string;
  readonly failed?: boolean;
  readonly table: Table;
  readonly plots: readonly BarPlot[];
  readonly sections: readonly Section[];
}
