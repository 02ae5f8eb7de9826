// Plans a line chain. Where one walk can hold the lines, it is a single launch. Otherwise each statistic is a
// reduction that computes its terms from what is in memory, and an elementwise pass gives the rest. Elements
// go through memory only where computing them again would cost more, or where a launch would bind too much.

import type { SlotView } from "../elementwise/job.js";
import { pick } from "../lists.js";
import type { Plan, Target, View } from "../plan.js";
import type { LineChain } from "./chain.js";
import { Draft } from "./draft.js";
import { graphOf, type Graph } from "./expand.js";
import { inputsOf, isFold, isMap, joinMaps, nodesFor, resultsOf } from "./graph.js";
import type { FoldNode, LineNode, MapNode, Value } from "./graph.js";
import { operandsOf, type AxisJob, type Operand } from "./job.js";
import { AXIS, denseLines, isScattered, linesOf, sizesOf } from "./lines.js";
import { LANES, SEGMENT } from "./order.js";
import { addJob } from "./pieces.js";
import { addReduction } from "./reduction.js";
import { LEAST_COST, worthKeeping } from "./reuse.js";
import { keptBy, routeOf } from "./walks/choose.js";

class ChainPlanner {
  readonly #draft: Draft;
  readonly #chain: LineChain;
  readonly #graph: Graph;
  readonly #positions: View;
  /** Where each value is in memory, or will be. */
  readonly #places = new Map<Value, SlotView>();
  readonly #stored: Set<Value>;

  constructor(draft: Draft, chain: LineChain) {
    const [outer = 1, length = 1, inner = 1] = chain.shape;
    this.#draft = draft;
    this.#chain = chain;
    this.#graph = graphOf(chain, draft.target);
    this.#positions = denseLines("u32", outer, inner, length);
    const { inputs, outputs } = this.#graph;
    this.#stored = new Set(inputs);
    for (const [slot, value] of inputs.entries()) {
      const view = linesOf(pick(chain.inputs, slot), 1);
      if (!view) throw new RangeError("An input of a line chain cannot run backwards");
      this.#places.set(value, { slot, view });
    }
    for (const [at, value] of outputs.entries())
      this.#places.set(value, { slot: inputs.length + at, view: this.#denseView(value) });
  }

  /** Adds the launches that put these values in memory. */
  store(values = this.#graph.outputs): void {
    for (;;) {
      const targets = values.filter((value) => !this.#stored.has(value));
      if (targets.length === 0) return;
      const nodes = this.#nodesFor(targets);
      const fold = nodes.find(isFold);
      if (!fold) {
        this.#advanceMaps(nodes.filter(isMap), targets);
        continue;
      }
      const job = this.#jobOf(nodes, [...targets, ...this.#lineValuesLeaving(nodes)]);
      const costly = worthKeeping(job, "buffer");
      if (this.#isOneLaunch(job, costly)) {
        this.#addOneLaunch(job);
        continue;
      }
      const shared = costly[0] ?? this.#streamsToJoin(job);
      if (shared) this.#storeShared(shared);
      else this.#advanceStatistic(fold, nodes);
    }
  }

  #denseView({ type, perLine }: Value): View {
    const { outer, inner, length } = sizesOf(this.#positions);
    return denseLines(type, outer, inner, perLine ? 1 : length);
  }

  #nodesFor(targets: readonly Value[]): LineNode[] {
    return nodesFor(this.#graph.nodes, targets, (value) => this.#stored.has(value));
  }

  /** The values for each line that these nodes make, and that other nodes read or the chain gives. */
  #lineValuesLeaving(nodes: readonly LineNode[]): Value[] {
    const { outputs } = this.#graph;
    const others = this.#nodesFor(outputs).filter((node) => !nodes.includes(node));
    const wanted = [...outputs, ...others.flatMap(({ sources }) => sources)];
    return resultsOf(nodes).filter(
      (value) => value.perLine && wanted.includes(value) && !this.#stored.has(value),
    );
  }

  #output(value: Value): Operand {
    const place =
      this.#places.get(value) ?? this.#draft.workspace(`value ${this.#places.size}`, this.#denseView(value));
    this.#places.set(value, place);
    return { ...place, value };
  }

  #input(value: Value): Operand {
    const { slot, view } = this.#output(value);
    const strides = value.perLine ? view.strides.with(AXIS, 0) : view.strides;
    return { slot, view: { ...view, shape: this.#positions.shape, strides }, value };
  }

  #jobOf(nodes: readonly LineNode[], targets: readonly Value[]): AxisJob {
    return {
      nodes,
      inputs: inputsOf(nodes).map((value) => this.#input(value)),
      outputs: [...new Set(targets)].map((value) => this.#output(value)),
      positions: this.#positions,
    };
  }

  #markStored(values: readonly Value[]): void {
    for (const value of values) this.#stored.add(value);
  }

  /** One binding is left for scalars that spill. */
  #canBind(nodes: readonly LineNode[], outputCount: number): boolean {
    return inputsOf(nodes).length + outputCount < this.#draft.capabilities.limits.maxBindings;
  }

  #isOneLaunch(job: AxisJob, costly: readonly Value[]): boolean {
    const { target, capabilities } = this.#draft;
    const { length } = sizesOf(job.positions);
    const operands = operandsOf(job);
    if (length > SEGMENT || !this.#canBind(job.nodes, job.outputs.length)) return false;
    if (new Set(operands.map(({ slot }) => slot)).size < operands.length) return false;
    if (operands.some(({ view }) => isScattered(view, length, capabilities))) return false;
    const route = routeOf(job, target);
    if (route.direction !== AXIS && length > LANES) return false;
    if (route.walk.stateBytes > capabilities.limits.maxWorkgroupBytes) return false;
    // A GPU has arithmetic to spare for one costly value. With more, each pass would repeat all before it.
    const mayRepeat = capabilities.serialLanes === undefined ? 1 : 0;
    return costly.length <= mayRepeat || route.walk.keeping === "registers" || !!keptBy(route, capabilities);
  }

  #addOneLaunch(job: AxisJob): void {
    const { target, capabilities } = this.#draft;
    const { padBytes = 0, onPadLeftOut } = this.#chain;
    const padFits = routeOf(job, target).walk.stateBytes + padBytes <= capabilities.limits.maxWorkgroupBytes;
    if (!padFits) onPadLeftOut?.();
    addJob(this.#draft, { ...job, padBytes: padFits ? padBytes : 0 });
    this.#markStored(job.outputs.map(({ value }) => value));
  }

  /** Where an elementwise pass will end the chain, one value can wait in the output that this pass overwrites. */
  #spareOutputFor(value: Value): SlotView | undefined {
    const { nodes, outputs } = this.#graph;
    const { inner, length } = sizesOf(this.#positions);
    const [output, ...others] = outputs.filter(({ perLine }) => !perLine);
    const endsInPass = length > (inner > 1 ? LANES : SEGMENT);
    if (!endsInPass || output?.type !== value.type || others.length > 0) return undefined;
    const place = this.#output(output);
    const isTaken = [...this.#places.values()].filter(({ slot }) => slot === place.slot).length > 1;
    return isTaken || nodes.some(({ sources }) => sources.includes(output)) ? undefined : place;
  }

  /** A processor reads an outer axis of several tensors slowly, so even their sum is stored if that takes no memory. */
  #streamsToJoin(job: AxisJob): Value | undefined {
    if (!this.#draft.capabilities.serialLanes || sizesOf(job.positions).inner === 1) return undefined;
    return worthKeeping(job, "buffer", LEAST_COST.workgroup).find((value) => this.#spareOutputFor(value));
  }

  #storeShared(value: Value): void {
    const place = this.#places.get(value) ?? this.#spareOutputFor(value);
    if (place) this.#places.set(value, place);
    this.store([value]);
  }

  /** Reduces, with the work for each line that can follow in the same launch. The fold is the first of the nodes. */
  #advanceStatistic(fold: FoldNode, nodes: readonly LineNode[]): void {
    const own = this.#nodesFor(fold.results);
    const { words } = fold.statistic.fold;
    if (!this.#canBind(own, words)) {
      this.store(fold.sources);
      return;
    }
    const ready = new Set([...this.#stored, ...resultsOf(own)]);
    const longer = nodes.filter((node) => {
      const follows = isMap(node) && node.perLine && node.sources.every((source) => ready.has(source));
      if (follows) for (const value of node.results) ready.add(value);
      return follows || own.includes(node);
    });
    const leaving = this.#lineValuesLeaving(longer);
    // A launch that merges states binds their words as well.
    const job = this.#canBind(longer, leaving.length + words)
      ? this.#jobOf(longer, leaving)
      : this.#jobOf(own, fold.results);
    addReduction(this.#draft, job);
    this.#markStored(job.outputs.map(({ value }) => value));
  }

  /** Stores the targets in one pass, or else something that brings that nearer. */
  #advanceMaps(nodes: readonly MapNode[], targets: readonly Value[]): void {
    const lineNodes = nodes.filter(({ perLine }) => perLine);
    if (lineNodes.length > 0 && lineNodes.length < nodes.length)
      this.store(this.#lineValuesLeaving(lineNodes));
    else if (nodes.length === 1 || this.#canBind(nodes, targets.length)) {
      const { program, words } = joinMaps(nodes, targets);
      const { inputs, outputs } = this.#jobOf(nodes, targets);
      this.#draft.mapLines(program, inputs, outputs, { words });
      this.#markStored(targets);
    } else {
      const earlier = resultsOf(nodes.slice(0, -1)).filter((value) => !this.#stored.has(value));
      const { sources } = pick(nodes, -1);
      this.store(earlier.filter((value) => targets.includes(value) || sources.includes(value)).slice(0, 1));
    }
  }
}

/** The slots are the inputs, the outputs and the workspaces. The call's words are the element members' arguments. */
export function planLineChain(chain: LineChain, target: Target): Plan {
  const draft = new Draft(target, chain.inputs.length + chain.outputs.length);
  if (!chain.shape.includes(0)) new ChainPlanner(draft, chain).store();
  return draft.finish();
}
