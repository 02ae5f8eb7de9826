// Writes the code of a job for one segment: a pass for each statistic, and one that stores elements.

import { narrow, widen, type ArrayRef, type Expr, type KernelBuilder } from "@samebit/kernel/internal";
import { computeType } from "@samebit/kernel/ir";
import { pick, range } from "../lists.js";
import type { Access, Place, Word } from "./access.js";
import {
  isFold,
  isMap,
  nodesFor,
  resultsOf,
  type FoldNode,
  type LineNode,
  type MapNode,
  type Value,
} from "./graph.js";
import { costOf, LEAST_COST } from "./reuse.js";
import { asNumber, fromNumber } from "./statistics.js";
import type { Computed, Segment, Visit } from "./walks/walk.js";

/** What a job's kernel has declared. */
export interface Declared {
  readonly nodes: readonly LineNode[];
  readonly inputs: ReadonlyMap<Value, Access>;
  readonly outputs: ReadonlyMap<Value, Access>;
  readonly kept: ReadonlyMap<Value, ArrayRef>;
  /** A map's arguments, or the numbers of a fold's finish. */
  readonly numbers: ReadonlyMap<LineNode, readonly Expr[]>;
  readonly firstIndex: Word;
  readonly positionOf: ((place: Place, lane: number) => Word) | undefined;
}

const loaded = (value: Expr): Computed => ({ exact: value, rounded: value });

function computed(exact: Expr, { type }: Value): Computed {
  return { exact, rounded: type === "bool" ? exact : widen(narrow(exact, type), type) };
}

class Passes {
  readonly #k: KernelBuilder;
  readonly #declared: Declared;
  readonly #segment: Segment;
  readonly #elementMaps: MapNode[];
  readonly #lineValues = new Map<Value, Computed>();
  /** The kept values that earlier passes have put in their arrays. */
  readonly #filled = new Set<Value>();
  #hasPrefetched = false;

  constructor(k: KernelBuilder, declared: Declared, segment: Segment) {
    this.#k = k;
    this.#declared = declared;
    this.#segment = segment;
    this.#elementMaps = declared.nodes.filter(isMap).filter(({ perLine }) => !perLine);
  }

  emit(): void {
    const { nodes, inputs, outputs } = this.#declared;
    const segment = this.#segment;
    const { line } = segment;
    for (const [value, input] of inputs)
      if (value.perLine) this.#lineValues.set(value, loaded(input.load(line)));
    this.#share([...inputs.keys()]);
    for (const node of nodes) {
      if (node.kind === "fold") this.#fold(node);
      else if (node.perLine) this.#map(node, { place: line, positions: line.at }, this.#lineValues);
      this.#share(node.results);
    }

    const store = (values: readonly Value[], visit: Visit, atHand: Map<Value, Computed>): void => {
      const results = values.map((value) => this.#valueAt(value, visit, atHand).exact);
      values.forEach((value, at) => outputs.get(value)?.store(visit.place, pick(results, at)));
    };
    const perLine = [...outputs.keys()].filter((value) => value.perLine);
    const perElement = [...outputs.keys()].filter((value) => !value.perLine);
    segment.once(() => store(perLine, { place: line, positions: line.at }, this.#lineValues));
    if (perElement.length > 0) segment.each((visit) => store(perElement, visit, new Map(visit.registers)));
  }

  /** Gives the walk those of the values that are for each line, and that a pass over the elements reads. */
  #share(values: readonly Value[]): void {
    const readers = [...this.#declared.nodes.filter(isFold), ...this.#elementMaps];
    for (const value of values) {
      const found = this.#lineValues.get(value);
      if (found && readers.some(({ sources }) => sources.includes(value)))
        this.#segment.share?.(value, found.rounded);
    }
  }

  #fold(node: FoldNode): void {
    const { term, fold, finish } = node.statistic;
    const { numbers, firstIndex, kept } = this.#declared;
    const work = nodesFor(this.#elementMaps, node.sources, (value) => this.#filled.has(value));
    const filling = resultsOf(work).filter((value) => kept.has(value));
    const prefetches = !this.#hasPrefetched && filling.length > 0 && costOf(work) >= LEAST_COST.buffer;
    const state = this.#segment.fold(fold, (visit) => {
      if (prefetches) this.#prefetch(visit);
      const atHand = visit.registers ?? new Map<Value, Computed>();
      const values = node.sources.map((source) => asNumber(this.#valueAt(source, visit, atHand).rounded));
      return term?.emit(pick(values, 0), visit.positions.add(firstIndex), ...values.slice(1)) ?? values;
    });
    this.#hasPrefetched ||= prefetches;
    for (const value of filling) this.#filled.add(value);
    const results = finish ? [finish.emit(state, numbers.get(node) ?? [])] : state;
    for (const [at, value] of node.results.entries())
      this.#lineValues.set(value, computed(fromNumber(pick(results, at), value.type), value));
  }

  /**
   * Costly work leaves the memory bus idle, so the next line and the place of this one's result are fetched
   * meanwhile. On a device that cannot prefetch, copying an element from the one to the other fetches both.
   */
  #prefetch({ place, ahead }: Visit): void {
    const [input, output] = [this.#declared.inputs, this.#declared.outputs].map((operands) =>
      [...operands].find(([value]) => !value.perLine),
    );
    if (!ahead || !input || !output) return;
    const [[, source], [{ type }, result]] = [input, output];
    const here: Place = { ...place, lanes: 1, count: undefined };
    if (source.prefetch && result.prefetch) {
      source.prefetch(ahead);
      result.prefetch(here);
    } else result.store(here, source.load(ahead).cast(computeType(type)));
  }

  #map(node: MapNode, visit: Visit, atHand: Map<Value, Computed>): void {
    const k = this.#k;
    const { numbers, positionOf, kept } = this.#declared;
    const { place, keptAt } = visit;
    const results = node.program.emit(k, {
      inputs: node.sources.map((source) => this.#valueAt(source, visit, atHand).rounded),
      arguments: numbers.get(node) ?? [],
      index: k.vector(
        range(place.lanes).map((lane) => positionOf?.({ ...place, count: undefined }, lane) ?? k.u32(0)),
      ),
    });
    // No product may fuse with a sum outside its node.
    k.emitter.contractible.clear();
    for (const [at, value] of node.results.entries()) {
      const result = computed(pick(results, at).splat(place.lanes), value);
      atHand.set(value, result);
      if (keptAt) kept.get(value)?.store(keptAt, asNumber(result.rounded), { aligned: true });
    }
  }

  #valueAt(value: Value, visit: Visit, atHand: Map<Value, Computed>): Computed {
    const { inputs, kept } = this.#declared;
    const { place, keptAt } = visit;
    const { lanes } = place;
    const own = visit.lineValues?.get(value);
    if (own) return loaded(own.splat(lanes));
    if (!value.perLine && !atHand.has(value)) {
      const array = this.#filled.has(value) ? kept.get(value) : undefined;
      const stored =
        array && keptAt
          ? fromNumber(array.load(keptAt, { lanes, aligned: true }), value.type)
          : inputs.get(value)?.load(place);
      const maker = this.#elementMaps.find(({ results }) => results.includes(value));
      if (stored) atHand.set(value, loaded(stored));
      else if (maker) this.#map(maker, visit, atHand);
    }
    const found = (value.perLine ? this.#lineValues : atHand).get(value);
    if (!found) return this.#k.emitter.fail("a node reads a value that the job does not have");
    return { exact: found.exact.splat(lanes), rounded: found.rounded.splat(lanes) };
  }
}

export function emitPasses(k: KernelBuilder, declared: Declared, segment: Segment): void {
  new Passes(k, declared, segment).emit();
}
