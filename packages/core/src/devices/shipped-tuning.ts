// Winners measured on particular devices. To add one, run `samebit tune --json` on an idle machine, and copy
// its `name` and `driver`, and the first trial of each `shapeClass`.

export interface ShippedTable {
  readonly name: string;
  readonly driver: string;
  /** The `MATMUL_GENERATOR_VERSION` that was measured. */
  readonly generator: number;
  /** By shape class. A class that is left out keeps its default. */
  readonly winners: Readonly<Record<string, string>>;
}

export const SHIPPED: readonly ShippedTable[] = [];
