// The kernels around a tile step: those that rearrange an operand before it, and those that finish after it.

import { buildKernel, type Expr } from "@samebit/kernel/internal";
import type { ElementType, Kernel, Lanes } from "@samebit/kernel/ir";
import { markSubnormals } from "@samebit/lowering";
import { range } from "../../lists.js";
import { type ProductType } from "../problem.js";
import { declareEpilogue, type EpilogueSpec } from "./epilogue.js";
import { declareOperand, type Access, type OperandReader } from "./operand.js";
import { addressOf, declareBox, eachVector, type U32 } from "./parameters.js";
import { copyPanel } from "./rearrange.js";

export interface PackSpec {
  readonly batchRank: number;
  readonly source: Access;
  readonly panel: number;
  readonly lanes: Lanes;
}

/**
 * Copies an operand, in its own type, into panels laid out [k][panel]. Its box has one row, and the outer axis as columns.
 * The lanes of the last panel that lie past the edge hold copies of other elements.
 */
export function buildPack({ batchRank, source, panel, lanes }: PackSpec): Kernel {
  return buildKernel({ name: "matmul", workgroupSize: 1 }, (k) => {
    const [tileOuter, tileInner] = [k.scalar("tileOuter", "u32"), k.scalar("tileInner", "u32")];
    const { x, y, z } = k.workgroupId;
    const box = declareBox(k, batchRank, () => z);
    const declareArguments = declareOperand(k, "source", source, box, "right");
    const to = box.array("panels", "right");
    const panels = k.output("panels", source.type).array;
    const reader = declareArguments();
    const from: OperandReader = {
      ...reader,
      line(outer, options) {
        const line = reader.line(outer, options);
        return { ...line, load: (inner) => reader.compute(line.fetch(inner), inner).bits };
      },
    };
    const [first, start] = [x.mul(tileOuter), y.mul(tileInner)];
    const end = start.add(tileInner).min(box.k);

    k.for({ start: first, end: first.add(tileOuter).min(box.n), step: panel }, (corner) => {
      const place = (inner: U32): U32 => to.base.add(corner.mul(to.columnStride)).add(inner.mul(panel));
      copyPanel(k, from, corner, { panel, lanes }, { start, end }, (inner, across, bits) =>
        k.emitter.store(panels, place(inner).add(across).value, bits.value, true),
      );
    });
  });
}

export interface CopySpec {
  readonly batchRank: number;
  readonly source: Access;
  readonly invocations: number;
}

/** Copies an operand between two layouts. Its box has one row, and the grid runs over columns, K and batches. */
export function buildCopy({ batchRank, source, invocations }: CopySpec): Kernel {
  return buildKernel({ name: "matmul", workgroupSize: invocations }, (k) => {
    const { x: column, y: inner, z } = k.globalId;
    const box = declareBox(k, batchRank, () => z);
    const declareArguments = declareOperand(k, "source", source, box, "right");
    const [to, copy] = [box.array("copy", "right"), k.output("copy", source.type)];
    const from = declareArguments();
    k.if(column.lt(box.n), () => {
      const index = addressOf(to, k.u32(0), column).add(inner.mul(to.innerStride));
      k.emitter.store(
        copy.array,
        index.value,
        from.compute(from.line(column).fetch(inner), inner).bits.value,
      );
    });
  });
}

export interface CombineSpec {
  readonly batchRank: number;
  readonly type: ProductType;
  readonly invocations: number;
  readonly epilogue?: EpilogueSpec | undefined;
  readonly guarded: boolean;
}

/** A long K has few outputs and many planes, so a GPU is left waiting for each load that goes alone. */
const PLANES_IN_FLIGHT = 16;

/** Adds split-K's planes to the totals, in order. The grid runs over a batch's elements, nothing, and batches. */
export function buildCombine({ batchRank, type, invocations, epilogue, guarded }: CombineSpec): Kernel {
  return buildKernel({ name: "matmul", workgroupSize: invocations }, (k) => {
    const count = k.scalar("planes", "u32");
    const stride = k.scalar("planeStride", "u32");
    const carries = k.scalar("carries", "u32").ne(0);
    const { x: element, z } = k.globalId;
    const box = declareBox(k, batchRank, () => z);
    const [planesAt, sumsAt] = [box.array("planes", "rows"), box.array("sums", "rows")];
    const [planes, sums] = [k.input<ElementType>("planes", type), k.output<ElementType>("sums", type)];
    const finish = epilogue && declareEpilogue(k, epilogue, box, { array: sums, at: sumsAt });
    const [row, column] = [element.apply("quotient", [box.n]), element.apply("remainder", [box.n])];

    k.if(row.lt(box.m), () => {
      const [first, index] = [addressOf(planesAt, row, column), addressOf(sumsAt, row, column)];
      const total = k.variable<Expr["type"]>(k.constant(type, 0));
      k.if(carries, () => total.set(sums.load(index)));
      const add = (start: U32, end: U32, step: number): void =>
        k.for({ start, end, step }, (plane) => {
          const loaded = range(step).map((at) => planes.load(first.add(plane.add(at).mul(stride))));
          markSubnormals(k, guarded, () =>
            total.set(loaded.reduce((sum, part) => sum.add(part), total.get())),
          );
        });
      const whole = count.sub(count.rem(PLANES_IN_FLIGHT));
      add(k.u32(0), whole, PLANES_IN_FLIGHT);
      add(whole, count, 1);
      if (finish) finish(row, column, 1, total.get());
      else sums.store(index, total.get());
    });
  });
}

export const FINISH_COLUMNS = 1024;

export interface FinishSpec {
  readonly type: ProductType;
  readonly lanes: Lanes;
  readonly epilogue: EpilogueSpec;
}

/** The epilogue of a registered kernel, in the form that `MatmulEpilogue` describes. */
export function buildFinish({ type, lanes, epilogue }: FinishSpec): Kernel {
  return buildKernel({ name: "matmul", workgroupSize: 1 }, (k) => {
    const { x, y } = k.workgroupId;
    const box = declareBox(k, 1, (m) => y.apply("quotient", [m]));
    const sums = { at: box.array("sums", "rows"), array: k.output("sums", type) };
    const finish = declareEpilogue(k, epilogue, box, sums);
    const start = x.mul(FINISH_COLUMNS);
    const row = y.apply("remainder", [box.m]);
    eachVector(k, lanes, start, start.add(FINISH_COLUMNS).min(box.n), (column, width) =>
      finish(row, column, width),
    );
  });
}
