// One call of an operation: its runtime and policy, and the node that it records.

import type { View } from "@samebit/generators";
import {
  createPolicy,
  samebitVocabulary,
  type CallGrants,
  type Policy,
  type Snapshot,
} from "@samebit/policy";
import { invalid } from "../errors.js";
import type { Engine } from "../execute/engine.js";
import type { Recorded, StorageView } from "../execute/recording.js";
import type { Attributes, CallSite, Effect, Primitive } from "../graph/graph.js";
import { resultView, sizeBytesOf } from "../graph/layout.js";
import type { DType } from "../memory/host-data.js";
import { Storage } from "../memory/storage.js";
import { originOf } from "../stack.js";
import { Tensor, type Runtime, type TensorType } from "../tensor/tensor.js";
import { activeTracer } from "../tensor/tracer.js";
import { activeComposite } from "./composite.js";
import { NO_DEVICE } from "./no-device.js";

export interface CallOptions {
  /** Grants for this call alone, each with its reason. */
  readonly grants?: CallGrants | undefined;
}

/** What an operation's rule makes of its arguments. It gives one of `results`, `view` and `targets`. */
export interface Inferred<A extends Attributes = Attributes> {
  readonly attributes: A;
  readonly inputs: readonly StorageView[];
  /** New dense tensors. */
  readonly results?: readonly TensorType[];
  /** The result is the first input's memory, laid out so. */
  readonly view?: View;
  /** What it writes in place. */
  readonly targets?: readonly StorageView[];
  /** It may leave some elements of its targets as they were. */
  readonly isPartial?: boolean;
  /** The device looks for mistakes in it. */
  readonly isChecked?: boolean | undefined;
  readonly errorOf?: Recorded["errorOf"];
  readonly words?: readonly number[];
  /** A tensor whose values must lie from 0 to below a limit. Logged commands keep their random inputs so. */
  readonly indices?: { readonly tensor: Tensor; readonly limit: number };
}

/** Checks the grants of a call that has no device. */
let spare: Policy | undefined;

export interface CallParts {
  readonly name: string;
  readonly tensors: readonly Tensor[];
  /** For a call that takes no tensor. */
  readonly runtime?: Runtime | undefined;
  readonly grants: CallGrants | undefined;
  /** The function that the program called. */
  readonly callee: (...given: never[]) => unknown;
}

export class Call {
  readonly name: string;
  readonly tensors: readonly Tensor[];
  readonly runtime: Runtime;
  readonly site: CallSite;

  /** Checks that the tensors are live and on one runtime. */
  constructor({ name, tensors, runtime = tensors[0]?.runtime ?? NO_DEVICE, grants, callee }: CallParts) {
    this.name = name;
    this.tensors = tensors;
    this.runtime = runtime;
    for (const tensor of tensors) {
      tensor.checkLive(name);
      if (tensor.runtime !== runtime)
        throw this.invalid("the tensors belong to different runtimes; move one with `to`");
    }
    const engine = runtime.engineIfAny;
    engine?.checkOpen(name);
    const tracer = activeTracer();
    if (engine) tracer?.enter(name, engine, tensors);
    this.site = activeComposite()?.site ?? {
      policy: (engine?.policy ?? (spare ??= createPolicy(samebitVocabulary))).snapshot(name, grants),
      origin: tracer || engine?.isEager ? originOf(callee) : undefined,
      isTraced: tracer !== undefined,
    };
  }

  /** None while only types are inferred. */
  get engine(): Engine | undefined {
    return this.runtime.engineIfAny;
  }

  get policy(): Snapshot {
    return this.site.policy;
  }

  invalid(problem: string): Error {
    return invalid(this.name, problem);
  }

  checkType(dtype: DType, accepted: readonly DType[]): void {
    if (accepted.includes(dtype)) return;
    throw this.invalid(
      `the type must be ${accepted.length > 1 ? "one of " : ""}${accepted.join(", ")}, not ${dtype}`,
    );
  }

  /** Makes the results, and records the node. A refusal comes first, and so leaves nothing behind. */
  record<A extends Attributes>(primitive: Primitive<A>, inferred: Inferred<A>): Tensor[] {
    const { attributes, inputs, results = [], view, targets, isPartial, isChecked, words = [] } = inferred;
    const { name, runtime, tensors, engine } = this;
    const source = view && inputs[0]?.storage;
    const made = source
      ? [{ storage: source, view }]
      : results.map(({ dtype, shape }) => {
          const dense = resultView(name, dtype, shape);
          const sizeBytes = sizeBytesOf(dense);
          engine?.checkTensor(name, dtype, sizeBytes);
          return { storage: new Storage(sizeBytes), view: dense };
        });
    const outputs = made.map(({ storage, view }) => new Tensor(runtime, storage, view, tensors));

    const tracer = activeTracer();
    // Nothing is kept of plain calls once they have run, so a view of theirs needs no node.
    if (!engine || (source && !tracer)) return outputs;
    const effect: Effect = source ? "views" : isPartial ? "updates" : "writes";
    const node: Recorded = {
      primitive,
      attributes,
      inputs,
      outputs: targets ?? outputs.map(({ memory }) => memory),
      makesOutputs: !source && !targets,
      effect,
      isChecked,
      errorOf: inferred.errorOf,
      words,
      call: this.site,
    };
    if (tracer) tracer.recording.add(node);
    else engine.queue.add(node);
    return outputs;
  }

  /** Tells the diagnostics of a call that has passed its checks. */
  announce(
    positional: readonly unknown[] | undefined,
    options: CallOptions | undefined,
    results: readonly Tensor[],
    indices?: Inferred["indices"],
  ): void {
    const { name, engine, tensors, policy } = this;
    if (!engine || engine.observers.length === 0) return;
    const record = {
      name,
      deviceId: engine.open.id,
      backend: engine.open.backend,
      tensors,
      views: (tensors.length > 0 ? tensors : results).map(({ view }) => view),
      arguments: positional,
      options,
      indices,
      policy,
      keepsSubnormals: engine.target.subnormals !== "device",
    };
    for (const observer of engine.observers) observer.call?.(record);
  }
}
