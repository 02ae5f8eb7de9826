// Attention's two products as launches of their own. They run the matrix product's tile steps, in a frame whose
// extents come from the device: a tile stops at the last key that its last row sees.

import type { Expr } from "@samebit/kernel/internal";
import { markSubnormals } from "@samebit/lowering";
import { MATMUL_CHUNK_LENGTH } from "@samebit/plugin-api";
import type { SlotView } from "../../elementwise/job.js";
import { pick } from "../../lists.js";
import { directStep } from "../../matmul/kernels/direct.js";
import type { Chunk, Frame, Part } from "../../matmul/kernels/frame.js";
import { ceilDiv, type U32 } from "../../matmul/kernels/parameters.js";
import { stagedStep } from "../../matmul/kernels/staged.js";
import { mayLoseSubnormals } from "../../matmul/subnormals.js";
import { invocationsOf } from "../../matmul/variant.js";
import type { Step, Target } from "../../plan.js";
import { attentionStep, computedIn, input, type Input, type Scope } from "../launch.js";
import { sizesOf, swapAxes, type Piece } from "../problem.js";
import { tinyAsNaN } from "./underflow.js";
import type { ProductVariant } from "./variant.js";

type Operands = Readonly<Record<"a" | "b", Input>>;
type ProductScope = Scope<Operands, { sums: SlotView }>;

/** What one workgroup has to do. */
interface Extents {
  readonly columns: U32;
  readonly inner: U32;
  readonly chunks: { readonly start: U32; readonly end: U32 };
  /** Where its sums start in their row. Those of a later chunk than its first are added to what is there. */
  readonly offset: U32;
}

interface Product extends Operands {
  readonly name: string;
  readonly sums: SlotView;
  readonly columns: number;
  readonly splits: number;
  /** `end` is that of the tile's last row. */
  extents(scope: ProductScope, end: U32): Extents;
}

function frameOf(
  scope: ProductScope,
  { tile }: ProductVariant,

  row: U32,
  extents: Extents,
): Frame {
  const { k, type, inputs, outputs } = scope;
  const { columns, inner, chunks, offset } = extents;
  const { array, place } = outputs.sums;

  function chunkAt(chunk: U32): Chunk {
    const start = chunk.mul(MATMUL_CHUNK_LENGTH);
    function flush(parts: readonly Part[]): void {
      const each = (total: (part: Part, index: U32) => Expr) => (): void => {
        for (const part of parts) {
          const index = place(part.row, offset.add(part.column));
          k.if(part.inside ?? true, () => array.store(index, total(part, index)));
        }
      };
      const carried = each(({ sums }, index) => array.load(index).add(sums));
      k.if(
        chunk.gt(chunks.start),
        carried,
        each(({ sums }) => sums),
      );
    }
    return {
      start,
      end: start.add(MATMUL_CHUNK_LENGTH).min(inner),
      isLast: chunk.add(1).eq(chunks.end),
      flush,
      prefetch: () => undefined,
      conclude: (at, column, sums) => flush([{ row: at, column, sums }]),
    };
  }

  return {
    k,
    type,
    masked: false,
    m: scope.rows,
    n: columns,
    a: inputs.a,
    b: { ...inputs.b, outerSize: columns },
    row,
    column: k.workgroupId.x.mul(tile[1]),
    tileRows: k.u32(tile[0]),
    tileColumns: k.u32(tile[1]),
    eachChunk: (body) => k.for(chunks, (chunk) => body(chunkAt(chunk))),
    eachChunkGroup: (_, body) => k.for(chunks, (chunk) => body((visit) => visit(chunkAt(chunk), k.u32(0)))),
    finish: undefined,
    isAtRisk: undefined,
  };
}

function productStep(
  piece: Piece,
  variant: ProductVariant,
  product: Product,
  { capabilities }: Target,
): Step {
  const { name, a, b, sums, columns, splits } = product;
  const { tile } = variant;
  const { batch, rows } = sizesOf(piece);
  const spec = {
    batchRank: batch.length,
    a: a.access,
    b: b.access,
    sumLanes: 1,

    guarded: false,
    repairs: false,
  } as const;
  const launch = {
    name,
    invocations: invocationsOf(variant),
    form: variant,
    inputs: { a, b },
    outputs: { sums },
    grid: [Math.ceil(columns / tile[1]), Math.ceil(rows / tile[0]), splits],
  } as const;

  return attentionStep(piece, capabilities, launch, (scope) => {
    const { k } = scope;
    const row = k.workgroupId.y.mul(tile[0]);
    const extents = product.extents(scope, scope.endOf(row.add(tile[0]).min(scope.rows).sub(1)));
    const frame = frameOf(scope, variant, row, extents);
    const hasWork = frame.column.lt(frame.n).and(extents.chunks.start.lt(extents.chunks.end));
    k.if(hasWork, () =>
      markSubnormals(k, false, () => {
        if (variant.step === "direct") directStep(frame, { ...spec, variant });
        else stagedStep(frame, { ...spec, variant });
      }),
    );
  });
}

/** It is read one element at a time, so one kernel serves every alignment and every length. */
function operand(
  name: Parameters<typeof tinyAsNaN>[0],
  array: SlotView,

  target: Target,
): Input {
  const { type } = array.view;
  const program = mayLoseSubnormals(computedIn(type), target) ? tinyAsNaN(name, type) : undefined;
  return input(array, { alongK: name !== "value", program });
}

/** Stores each row's products with the keys that it sees. What lies past those is undefined. */
export function scoresStep(piece: Piece, variant: ProductVariant, scores: SlotView, target: Target): Step {
  const { query, key } = piece.arrays;
  const product: Product = {
    name: "attention scores",
    a: operand("query", query, target),
    b: operand("key", key, target),
    sums: scores,
    columns: sizesOf(piece).keys,
    splits: 1,
    extents: ({ k, width }, end) => ({
      columns: end,
      inner: width,
      chunks: { start: k.u32(0), end: ceilDiv(width, MATMUL_CHUNK_LENGTH) },
      offset: k.u32(0),
    }),
  };
  return productStep(piece, variant, product, target);
}

/** Stores the sums of each chunk of keys side by side, in a row of `chunks`. */
export function valuesStep(
  piece: Piece,
  variant: ProductVariant,
  weights: SlotView,
  chunks: SlotView,
  target: Target,
): Step {
  const { slot, view } = piece.arrays.value;
  const columns = pick(view.shape, -1);
  const product: Product = {
    name: "attention values",
    a: operand("weights", weights, target),
    b: operand(
      "value",
      { slot, view: swapAxes(view) },

      target,
    ),
    sums: chunks,
    columns,
    splits: pick(chunks.view.shape, -1) / columns,
    extents: ({ valueWidth, split }, end) => ({
      columns: valueWidth,
      inner: end,
      chunks: { start: split, end: ceilDiv(end, MATMUL_CHUNK_LENGTH).min(split.add(1)) },
      offset: split.mul(valueWidth),
    }),
  };
  return productStep(piece, variant, product, target);
}
