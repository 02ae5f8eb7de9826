// A processor core reduces a long outer axis for a tile of neighbouring lines at once. It sweeps the eight
// rows of one block and lane from side to side, so memory is read in long runs, and keeps each line's running
// states in workgroup memory.

import type { KernelBuilder } from "@samebit/kernel/internal";
import type { Capabilities } from "@samebit/plugin-api";
import { runSpan, vectorsKey, type RunVector, type Vectors } from "../../elementwise/span.js";
import { pick } from "../../lists.js";
import type { Place, Word } from "../access.js";
import { divide, shareItems } from "../items.js";
import { isReduction, statisticsOf, type AxisJob } from "../job.js";
import { sizesOf } from "../lines.js";
import { BLOCK, LANES, SEGMENT, segmentCount } from "../order.js";
import { identityOf, running, sharedStates, stateBytes, type Fold } from "../statistics.js";
import type { Segment, Walk } from "./walk.js";

const TILE_LINES = { least: 64, most: 512 };

interface Tile {
  readonly outer: Word;
  readonly segment: Word;
  /** The range of lines. */
  readonly first: Word;
  readonly last: Word;
  readonly length: Word;
}

/** Two states for each line. */
const tileBytes = (job: AxisJob): number => 2 * TILE_LINES.most * stateBytes(statisticsOf(job));

export function suitsTiles(job: AxisJob, { limits }: Capabilities): boolean {
  const { inner, length } = sizesOf(job.positions);
  const fits = tileBytes(job) <= limits.maxWorkgroupBytes;
  return isReduction(job) && length > 2 * LANES && inner >= TILE_LINES.least && fits;
}

function reduceTile(
  k: KernelBuilder,
  tile: Tile,
  fold: Fold,
  vectors: Vectors,
  body: (segment: Segment) => void,
): void {
  const { outer, first, last } = tile;
  const { lanes } = vectors;
  const start = tile.segment.mul(SEGMENT);
  const end = start.add(SEGMENT).min(tile.length);
  const [laneTotals, totals] = [
    sharedStates(k, fold, TILE_LINES.most),
    sharedStates(k, fold, TILE_LINES.most),
  ];
  const forEachVector = (visit: (column: Word) => void): void =>
    k.for({ end: last.sub(first), step: lanes }, visit);
  const forEachLine = (segmentOf: (line: Place, column: Word) => Pick<Segment, "fold" | "once">): void => {
    const run: RunVector = (inner, width, count) => {
      const line = { outer, inner, at: tile.segment, lanes: width, count };
      body({ line, each: () => k.emitter.fail("a tile only reduces"), ...segmentOf(line, inner.sub(first)) });
    };
    runSpan(k, run, first, last, vectors);
  };

  forEachVector((column) => {
    for (const states of [laneTotals, totals]) states.store(column, identityOf(k, fold, lanes));
  });
  k.for({ start, end: start.add(LANES) }, (lane) => {
    k.for({ start: lane, end, step: BLOCK }, (block) =>
      // The body runs here only to supply its terms, so nothing is stored and its finish is dead code.
      forEachLine((line, column) => ({
        once: () => undefined,
        fold(_, terms) {
          const sum = running(k, fold, line.lanes);
          k.for({ start: block, end: block.add(BLOCK).min(end), step: LANES }, (at) =>
            sum.add(terms({ place: { ...line, at }, positions: at.splat(line.lanes) })),
          );
          laneTotals.add(column, sum.get());
          return sum.get();
        },
      })),
    );
    forEachVector((column) => {
      totals.add(column, laneTotals.load(column, lanes));
      laneTotals.store(column, identityOf(k, fold, lanes));
    });
  });
  forEachLine((line, column) => ({ once: (emit) => emit(), fold: () => totals.load(column, line.lanes) }));
}

export function acrossTiled(job: AxisJob, vectors: Vectors, capabilities: Capabilities): Walk {
  const { outer, inner, length } = sizesOf(job.positions);
  const { least, most } = TILE_LINES;
  const segments = segmentCount(length);
  const wanted = Math.ceil((2 * (capabilities.computeUnits ?? 1)) / (outer * segments));
  const width = Math.min(most, Math.ceil(inner / wanted / least) * least);
  const tiles = Math.ceil(inner / width);
  const items = shareItems(outer * segments * tiles, width * length, capabilities);
  return {
    ...items,
    key: `tiled ${vectorsKey(vectors)}`,
    stateBytes: tileBytes(job),
    keeping: undefined,
    scalars: [...items.scalars, tiles, segments, width, inner, length],
    declare(k) {
      const forEachItem = items.declare(k);
      const scalar = (name: string): Word => k.scalar(name, "u32");
      const [tileCount, parts, tileWidth] = [scalar("tiles"), scalar("segments"), scalar("width")];
      const [inners, end] = [scalar("inner"), scalar("length")];
      return (body) =>
        forEachItem((item) => {
          const [rest, across] = divide(item, tileCount);
          const [outer, segment] = divide(rest, parts);
          const first = across.mul(tileWidth);
          const tile = { outer, segment, first, last: first.add(tileWidth).min(inners), length: end };
          reduceTile(k, tile, pick(statisticsOf(job), 0).fold, vectors, body);
        });
    },
  };
}
