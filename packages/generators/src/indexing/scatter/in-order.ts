// Each invocation owns a part of the table, and goes through the indices in order. It needs no scratch memory, and is
// as parallel as there are lines and columns, so it suits a processor, and a GPU where the lines are short.

import { buildKernel, type Expr, type KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { canMask, runSpan, vectorsKey, type Vectors } from "../../elementwise/span.js";
import type { Step } from "../../plan.js";
import { pick } from "../../lists.js";
import type { DeclaredFrame, Frame, Place, Word } from "../frame.js";
import type { Piece } from "../job.js";
import { declareLine, lineWords, linesOf, workgroupSizeOf, type Scatter } from "./lines.js";

/** With fewer elements for each, waking more cores costs more than it saves. */
const LEAST_ELEMENTS_EACH = 8192;
/** Narrower blocks of columns would have cores share cache lines, and spend their time on the indices. */
const LEAST_WIDTH = 64;
/** Every owner of a window reads every index, which pays only for rows at least this long. */
const LEAST_WINDOWED_WIDTH = 32;
const BLOCKS_PER_CORE = 4;

/** What one invocation owns: so many rows, columns and entries. */
interface Share {
  readonly height: number;
  readonly width: number;
  readonly entries: number;
}

/** Rows are shared out first, since they cost nothing more; then columns, which balance whatever the indices are. */
function shareOf(frame: Frame, count: number, held: number, capabilities: Capabilities): Share {
  if (!capabilities.serialLanes) return { height: 1, width: 1, entries: held };
  const { rowCount, columnCount } = frame;
  const { computeUnits = 1 } = capabilities;
  const most = Math.ceil((rowCount * count * columnCount) / LEAST_ELEMENTS_EACH);
  const height = Math.ceil(rowCount / Math.min(most, BLOCKS_PER_CORE * computeUnits));
  const forEachRow = Math.ceil(Math.min(most, computeUnits) / rowCount);
  const width = Math.max(Math.ceil(columnCount / forEachRow / 16) * 16, LEAST_WIDTH);
  const isWindowed = frame.isRowWise && columnCount >= LEAST_WINDOWED_WIDTH;
  const windows = isWindowed ? Math.floor(forEachRow / Math.ceil(columnCount / width)) : 1;
  return { height, width, entries: Math.ceil(held / windows) };
}

function vectorsOf({ table, values }: Piece, frame: Frame, capabilities: Capabilities): Vectors {
  const lanes = (frame.isRowWise && capabilities.serialLanes) || 1;
  const masks = lanes > 1 && canMask([table.view.type, values.view.type], capabilities);
  return { lanes, tail: masks ? "masked" : "scalar" };
}

type Update = (place: Place, entry: Word, lanes: Lanes, count?: Word) => void;

function updateOf({ emitter }: KernelBuilder, frame: DeclaredFrame, adds: boolean): Update {
  const { table, values } = frame;
  return (place, entry, lanes, count) => {
    const address = frame.address(place, entry);
    if (adds) {
      const sum: Expr = table.load(address, { lanes, count });
      table.store(address, sum.add(values.load(place.values, { lanes, count })), { count });
      return;
    }
    const bits = emitter.load(values.array, place.values.value, lanes, false, count?.value);
    emitter.store(table.array, address.value, bits, false, count?.value);
  };
}

export function inOrderStep(piece: Piece, { axis, adds }: Scatter, capabilities: Capabilities): Step {
  const { frame, line } = linesOf(piece, axis, capabilities);
  const { rowCount, columnCount, isRowWise } = frame;
  const held = pick(piece.table.view.shape, -1);
  const { height, width, entries } = shareOf(frame, line.length, held, capabilities);
  const columnBlocks = Math.ceil(columnCount / width);
  const vectors = vectorsOf(piece, frame, capabilities);
  const isOneColumn = columnCount === 1 || width === 1;
  const workgroupSize = workgroupSizeOf(capabilities);

  function build(k: KernelBuilder): void {
    const word = (name: string): Word => k.scalar(name, "u32");
    const [rows, columns, blocks] = [word("rows"), word("columns"), word("blocks")];
    const share = { height: word("height"), width: word("width"), entries: word("entries") };
    const { count, at: alongLine } = declareLine(k);
    const declared = frame.declare(k, "table");
    const update = updateOf(k, declared, adds);

    const { x: block, y: window } = k.globalId;
    const rowBlock = block.apply("quotient", [blocks]);
    const [top, left] = [rowBlock.mul(share.height), block.sub(rowBlock.mul(blocks)).mul(share.width)];
    const right = left.add(share.width).min(columns);
    const first = (isRowWise ? window : k.u32(0)).mul(share.entries);
    const owned = share.entries.min(declared.held.sub(first));
    const ifOwned = (place: Place, then: (entry: Word) => void): void => {
      const entry = declared.entryAt(place);
      k.if(entry.sub(first).lt(owned), () => then(entry));
    };
    const one = (place: Place): void => ifOwned(place, (entry) => update(place, entry, 1));

    k.for({ start: top, end: top.add(share.height).min(rows) }, (row) => {
      const rowStart = declared.rowStart(row);
      const lineStart = isOneColumn ? declared.along(rowStart, left) : rowStart;
      k.for(count, (position) => {
        const start = alongLine(lineStart, position);
        const at = (column: Word): Place => declared.along(start, column);
        if (isOneColumn) one(start);
        else if (!isRowWise) k.for({ start: left, end: right }, (column) => one(at(column)));
        else
          ifOwned(start, (entry) =>
            runSpan(k, (column, lanes, mask) => update(at(column), entry, lanes, mask), left, right, vectors),
          );
      });
    });
  }

  return {
    program: {
      key: `scatter in order ${adds} ${isOneColumn} ${vectorsKey(vectors)} ${frame.key}`,
      build: () => buildKernel({ name: "scatter", workgroupSize }, build),
    },
    buffers: frame.buffers,
    scalars: [
      ...[rowCount, columnCount, columnBlocks, height, width, entries],
      ...lineWords(line),
      ...frame.scalars,
    ],
    grid: [
      Math.ceil((Math.ceil(rowCount / height) * columnBlocks) / workgroupSize),
      Math.ceil(held / entries),
      1,
    ],
  };
}
