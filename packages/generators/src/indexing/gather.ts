// Makes each value the entry that its index chooses. It moves bits.
//
// Where the table is taken in windows, the launch for the first writes every value, with zero where the index lies
// elsewhere. The others write only what they hold.

import { Expr, type KernelBuilder } from "@samebit/kernel/internal";
import { carrierType } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { ElementPass } from "../elementwise/pass.js";
import { planPass } from "../elementwise/plan.js";
import { range } from "../lists.js";
import type { Step } from "../plan.js";
import { createFrame, mergedDimensions, UNIT, type DeclaredFrame, type Word } from "./frame.js";
import { piecesOf, type IndexedJob, type Piece } from "./job.js";

type AtRow = ReturnType<ElementPass["declare"]>;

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

function byElements(k: KernelBuilder, frame: DeclaredFrame, writesZeros: boolean): AtRow {
  const { emitter } = k;
  const { table, values, held } = frame;
  return (row) => {
    const start = frame.rowStart(row);
    return (column, lanes, { aligned } = {}) => {
      const store = (at: Word, bits: Expr, isAligned?: boolean): void =>
        emitter.store(values.array, start.values.add(at).value, bits.value, isAligned);
      const picked = range(lanes).map((lane) => {
        const place = frame.along(start, column.add(lane));
        const entry = frame.entryAt(place);
        const address = frame.address(place, entry.min(held.sub(1)));
        return { isHeld: entry.lt(held), bits: new Expr(emitter, emitter.load(table.array, address.value)) };
      });
      if (writesZeros)
        store(column, k.vector(picked.map(({ isHeld, bits }) => isHeld.select(bits, 0))), aligned);
      else picked.forEach(({ isHeld, bits }, lane) => k.if(isHeld, () => store(column.add(lane), bits)));
    };
  };
}

function gatherStep(piece: Piece, writesZeros: boolean, capabilities: Capabilities): Step {
  const rows = mergedDimensions(piece);
  const columns = (rows.at(-1)?.strides.values === 1 && rows.pop()) || UNIT;
  const frame = createFrame(piece, { rows, columns }, capabilities);
  const { isRowWise } = frame;
  const pass: ElementPass = {
    key: `gather ${frame.key} ${writesZeros}`,
    buffers: frame.buffers,
    scalars: frame.scalars,
    alignedLanes: (lanes) =>
      columns.length % lanes === 0 &&
      frame.isAligned("values", lanes) &&
      (!isRowWise || frame.isAligned("table", lanes)),
    contiguousTypes: isRowWise ? [piece.table.view.type] : undefined,
    declare: (k) => (isRowWise ? byRows : byElements)(k, frame.declare(k, "values"), writesZeros),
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
