// An element job on a processor core, where an input is transposed. A tile of that input is first turned in registers,
// square by square, so that the program loads whole vectors of it and gathers nothing.

import { buildKernel, type Expr, type KernelBuilder } from "@samebit/kernel/internal";
import { elementBytes, type ElementType, type Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { pick, range } from "../lists.js";
import { squareLanes, transpose } from "../transpose.js";
import { elementCount, type Step, type View } from "../plan.js";
import type { ElementJob } from "./job.js";
import type { JobPass } from "./pass.js";
import { canMask, runSpan, vectorsKey, type Vectors } from "./span.js";

type Word = Expr<"u32">;

/** The tile fits a core's first cache, and each of its rows and columns is a few whole lines of memory. */
const [TILE_ROWS, TILE_COLUMNS] = [32, 128];
const MAX_TURNED_INPUTS = 2;
/** Matrices too thin for a square are faster gathered. Under so many elements, that is not worth another kernel. */
const LEAST_GATHERED_ELEMENTS = 2 ** 16;

const isStrided = ({ strides }: View): boolean => ![0, 1].includes(strides.at(-1) ?? 0);
const isTurned = (view: View): boolean =>
  isStrided(view) && view.strides.at(-2) === 1 && elementBytes[view.type] === 4;

/** Visits a rectangle by squares, and then what is left of it by single elements. */
function eachSquare(
  k: KernelBuilder,
  [rows, columns]: readonly [Word, Word],
  side: Lanes,
  visit: (row: Word, column: Word, side: Lanes) => void,
): void {
  const [bottom, right] = [rows.sub(rows.rem(side)), columns.sub(columns.rem(side))];
  k.for({ end: right, step: side }, (column) =>
    k.for({ end: bottom, step: side }, (row) => visit(row, column, side)),
  );
  k.for(rows, (row) =>
    k.for({ start: row.lt(bottom).select(right, 0), end: columns }, (column) => visit(row, column, 1)),
  );
}

/** For a job whose axes are merged. `undefined` where it does not apply, or would not gain. */
export function turnedStep(job: ElementJob, pass: JobPass, capabilities: Capabilities): Step | undefined {
  const { serialLanes: lanes = 1, slowCompiler, limits } = capabilities;
  const turned = job.inputs.flatMap(({ view }, input) => (isTurned(view) ? { input, type: view.type } : []));
  const views = [...job.inputs, ...job.outputs].map(({ view }) => view);
  const fits = turned.length * TILE_ROWS * TILE_COLUMNS * 4 <= limits.maxWorkgroupBytes;
  if (lanes === 1 || slowCompiler || !fits || turned.length === 0 || turned.length > MAX_TURNED_INPUTS)
    return undefined;
  if (views.filter(isStrided).length > turned.length) return undefined;
  const [rows = 1, columns = 1] = job.shape.slice(-2);
  if (Math.min(rows, columns) < squareLanes(lanes) && elementCount(job.shape) >= LEAST_GATHERED_ELEMENTS)
    return undefined;

  const types = views.map(({ type }) => type);
  const vectors: Vectors = { lanes, tail: canMask(types, capabilities) ? "masked" : "scalar" };
  const build = (k: KernelBuilder): void => {
    const [rowCount, columnCount] = [k.scalar("rows", "u32"), k.scalar("columns", "u32")];
    const atRow = pass.declare(k);
    const [top, left] = [k.workgroupId.y.mul(TILE_ROWS), k.workgroupId.x.mul(TILE_COLUMNS)];
    const size = [rowCount.sub(top).min(TILE_ROWS), columnCount.sub(left).min(TILE_COLUMNS)] as const;
    const firstRow = k.workgroupId.z.mul(rowCount).add(top);
    const placeOf = (row: Word, column: Word): Word => row.mul(TILE_COLUMNS).add(column);

    const corner = atRow(firstRow);
    const tiles = turned.map(({ input, type }) => {
      const tile = k.shared<ElementType>(`tile${input}`, type, TILE_ROWS * TILE_COLUMNS);
      eachSquare(k, size, squareLanes(lanes), (row, column, side) => {
        const loaded = range(side).map((at) => corner.loadFrom(input, left.add(column).add(at), row, side));
        const square = transpose(k, loaded);
        for (const at of range(side)) tile.store(placeOf(row.add(at), column), pick(square, at));
      });
      return { input, tile };
    });
    k.for(size[0], (row) => {
      const run = atRow(firstRow.add(row));
      const runVector = (column: Word, width: Lanes, count?: Word): void => {
        const held = tiles.map(
          ({ input, tile }) => [input, tile.load(placeOf(row, column), { lanes: width, count })] as const,
        );
        run(left.add(column), width, { count }, new Map(held));
      };
      runSpan(k, runVector, k.u32(0), size[1], vectors);
    });
  };
  return {
    program: {
      key: `map turned ${turned.map(({ input }) => input).join()} ${vectorsKey(vectors)} ${pass.key}`,
      build: () => buildKernel({ name: "map", workgroupSize: 1 }, build),
    },
    buffers: pass.buffers,
    scalars: [rows, columns, ...pass.scalars],
    takesArguments: true,
    grid: [
      Math.ceil(columns / TILE_COLUMNS),
      Math.ceil(rows / TILE_ROWS),
      elementCount(job.shape.slice(0, -2)),
    ],
  };
}
