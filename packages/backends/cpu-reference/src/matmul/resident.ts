// An operand that stays unchanged from product to product, as weights do, is packed once, over all of `k`,
// and its panels are kept.

import { elementBytes } from "@samebit/kernel/ir";
import type { PanelRequest } from "../runtime/panel-cache.js";
import type { Program, Step } from "../runtime/step.js";
import type { WasmFunction } from "../wasm/index.js";
import { defineRun, type Adjacency } from "./blocks.js";
import { sumBytesOf, type Elements } from "./elements.js";
import { least, minus, plus, scaled } from "./loops.js";
import { definePack } from "./packing.js";
import type { Product, Variant } from "./plan.js";
import { columnsOf, roundUp, SMALL_TILE } from "./tiles.js";

/** B is the one that is kept, unless it has so few columns that packing A is much of the work. */
const FEW_COLUMNS = 64;
const MIN_ELEMENTS = 2 ** 14;
/** Whole panels, of any tile. */
const LINES_PER_ITEM = 240;
const ELEMENT_NANOSECONDS = 0.5;

export interface Resident extends Pick<PanelRequest, "sourceBytes" | "packedBytes"> {
  readonly side: "a" | "b";
  readonly adjacency: Adjacency;
  readonly width: number;
  /** With the operand's place in its buffer, this identifies the panels. */
  readonly layout: string;
  /** The kernel that reads the kept panels. */
  readonly variant: Variant;
  /** The same product, with the panels' strides. */
  readonly product: Product;
  fill(program: Program, source: number, panels: number): Step;
}

/** Its parameters are the panels, the operand, its lines, `k`, and its two strides. */
export function defineFill(elements: Elements, { width, adjacency }: Resident): WasmFunction {
  const pack = definePack("pack", elements, width, adjacency);
  return defineRun((item, word) => {
    const [first, depth, lineStride] = [scaled(item, LINES_PER_ITEM), word(3), word(4)];
    return pack({
      panels: plus(word(0), scaled(scaled(first, depth), elements.sumBytes)),
      source: plus(word(1), scaled(first, lineStride)),
      lines: least(minus(word(2), first), LINES_PER_ITEM),
      depth,
      lineStride,
      depthStride: word(5),
    });
  });
}

/** The operand whose panels are worth keeping, if there is one. */
export function residentOf(variant: Variant, product: Product): Resident | undefined {
  if (variant.kernel !== "tiled") return undefined;
  const { batches, m, n, k } = product;
  const [side, lines] = m > n && n <= FEW_COLUMNS ? (["a", m] as const) : (["b", n] as const);
  const [line, depth, adjacency] = [product[`${side}Line`], product[`${side}Depth`], variant[side]];
  if (batches > 1 || lines * k < MIN_ELEMENTS) return undefined;
  if (adjacency === "packed") return undefined;
  const sumBytes = sumBytesOf(variant.type);
  // Kept panels must have no spare slots, so that each line has a stride, as in any other operand.
  const tile = side === "a" ? SMALL_TILE : variant.tile;
  const width = side === "a" ? tile.rows : columnsOf(tile, sumBytes);
  return {
    ...{ side, adjacency, width },
    layout: [variant.type, width, lines, k, line, depth].join(),
    variant: { ...variant, tile, [side]: "packed" },
    sourceBytes: lines * k * elementBytes[variant.type],
    packedBytes: roundUp(lines, width) * k * sumBytes,
    fill: (program, source, panels) => ({
      program,
      parameters: [panels, source, lines, k, line, depth],
      scratchBytes: 0,
      items: Math.ceil(lines / LINES_PER_ITEM),
      nanoseconds: lines * k * ELEMENT_NANOSECONDS,
    }),
    product: { ...product, [`${side}Line`]: k * sumBytes, [`${side}Depth`]: width * sumBytes },
  };
}
