// Makes each value the entry that its index chooses. It moves bits.
//
// Where the table is taken in windows, the launch for the first writes every value, with zero where the index lies
// elsewhere. The others write only what they hold.

import { Expr, type KernelBuilder } from "@samebit/kernel/internal";
import { carrierType, type ScalarType } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { ElementPass } from "../elementwise/pass.js";
import { planPass } from "../elementwise/plan.js";
import { positionsFrom } from "../elementwise/span.js";
import { range } from "../lists.js";
import type { Step } from "../plan.js";
import { createFrame, mergedDimensions, UNIT, type DeclaredFrame, type Word } from "./frame.js";
import { piecesOf, type IndexedJob, type Piece } from "./job.js";

type AtRow = ReturnType<ElementPass["declare"]>;

/** Where the next column's index lies. */
type IndexStep = "same" | "next" | "strided";

function byRows(k: KernelBuilder, frame: DeclaredFrame, writesZeros: boolean): AtRow {
  const { emitter } = k;
  const { table, values, held } = frame;
  return (row) => {
    const start = frame.rowStart(row);
    const entry = frame.entryAt(start);
    const source = frame.address(start, entry);
    return (column, lanes, { aligned, count } = {}) => {
      const store = (bits: Expr["value"]): void =>
        emitter.store(values.array, start.values.add(column).value, bits, aligned, count?.value);
      const zero = (): void => store(emitter.constant(0, { scalar: carrierType(table.element), lanes }));
      k.if(
        entry.lt(held),
        () => store(emitter.load(table.array, source.add(column).value, lanes, aligned, count?.value)),
        writesZeros ? zero : undefined,
      );
    };
  };
}

/** The addresses are found as a vector, and only the table is read lane by lane. */
function byElements(
  k: KernelBuilder,
  frame: DeclaredFrame,
  writesZeros: boolean,
  indexStep: IndexStep,
): AtRow {
  const { emitter } = k;
  const { table, indices, values, held } = frame;
  return (row) => {
    const start = frame.rowStart(row);
    return (column, lanes, { aligned } = {}) => {
      const byLane = <T extends ScalarType>(load: (lane: number) => Expr<T>): Expr<T> =>
        k.vector(range(lanes).map(load));
      const places = frame.along(start, positionsFrom(k, column, lanes));
      const entries = {
        same: () => frame.entryAt(start).splat(lanes),
        next: () => frame.entryOf(indices.load(start.indices.add(column), { lanes })),
        strided: () => frame.entryOf(byLane((lane) => indices.load(places.indices.lane(lane)))),
      }[indexStep]();
      const addresses = frame.address(places, entries.min(held.sub(1)));
      const bits = byLane((lane) => new Expr(emitter, emitter.load(table.array, addresses.lane(lane).value)));
      const store = (at: Word, stored: Expr, isAligned?: boolean): void =>
        emitter.store(values.array, start.values.add(at).value, stored.value, isAligned);
      if (writesZeros) store(column, entries.lt(held).select(bits, 0), aligned);
      else
        for (const lane of range(lanes))
          k.if(entries.lane(lane).lt(held), () => store(column.add(lane), bits.lane(lane)));
    };
  };
}

function gatherStep(piece: Piece, writesZeros: boolean, capabilities: Capabilities): Step {
  const rows = mergedDimensions(piece);
  const columns = (rows.at(-1)?.strides.values === 1 && rows.pop()) || UNIT;
  const frame = createFrame(piece, { rows, columns }, capabilities);
  const { isRowWise } = frame;
  const indexStep = (["same", "next"] as const)[columns.strides.indices] ?? "strided";
  const pass: ElementPass = {
    key: `gather ${frame.key} ${writesZeros} ${indexStep}`,
    buffers: frame.buffers,
    scalars: frame.scalars,
    alignedLanes: (lanes) =>
      columns.length % lanes === 0 &&
      frame.isAligned("values", lanes) &&
      (!isRowWise || frame.isAligned("table", lanes)),
    contiguousTypes: isRowWise ? [piece.table.view.type] : undefined,
    declare: (k) => (isRowWise ? byRows : byElements)(k, frame.declare(k, "values"), writesZeros, indexStep),
  };
  const extent = { shape: [frame.rowCount, frame.columnCount], inputs: [], outputs: [] };
  return { ...planPass(extent, pass, capabilities), takesArguments: false };
}

/** `unchosen` says what becomes of a value whose index chooses no entry. The table is not empty. */
export function gatherSteps(job: IndexedJob, unchosen: "zero" | "kept", capabilities: Capabilities): Step[] {
  return piecesOf(job, capabilities).map((piece) =>
    gatherStep(piece, unchosen === "zero" && piece.firstEntry === 0, capabilities),
  );
}
