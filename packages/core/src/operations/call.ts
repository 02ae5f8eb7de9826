// What every operation does around its own work: check its tensors, take the policy, make results, queue a task.

import { elementBytes } from "@samebit/kernel/ir";
import {
  argumentWords,
  copyProgram,
  elementCount,
  type ElementProgram,
  type View,
} from "@samebit/generators";
import type { CallGrants, Snapshot } from "@samebit/policy";
import type { Engine } from "../engine.js";
import { invalid } from "../errors.js";
import type { Operand, PlannedWork, Task } from "../queue/task.js";
import type { DType } from "../tensor/host-data.js";
import { broadcastView, resultView } from "../tensor/layout.js";
import { Tensor } from "../tensor/tensor.js";
import { checkOptionNames } from "./options.js";

export interface CallOptions {
  /** Grants for this call alone, each with its reason. */
  readonly grants?: CallGrants | undefined;
}

export class Call {
  readonly name: string;
  readonly engine: Engine;
  readonly policy: Snapshot;
  readonly #sources: readonly Tensor[];
  readonly #options: CallOptions | undefined;
  #arguments: readonly unknown[];
  #announced = false;

  /** Checks that the tensors are live and on one runtime. With no tensors, give the `engine`. A user's kernel gives the options that are `accepted`. */
  constructor(
    name: string,
    tensors: readonly Tensor[],
    options?: CallOptions,
    engine?: Engine,
    accepted?: readonly string[],
  ) {
    this.name = name;
    this.#sources = this.#arguments = tensors;
    this.#options = options;
    for (const tensor of tensors) {
      if (!(tensor instanceof Tensor)) throw this.invalid("expected a tensor; make one with runtime.tensor");
      tensor.use(name);
      engine ??= tensor.engine;
      if (tensor.engine !== engine)
        throw this.invalid("the tensors belong to different runtimes; move one with `to`");
    }
    checkOptionNames(name, options, accepted);
    if (!engine) throw this.invalid("it needs at least one tensor");
    engine.checkOpen(name);
    this.engine = engine;
    this.policy = engine.policy.snapshot(name, options?.grants);
  }

  /** For the logs, where the positional arguments are not just the tensors. */
  withArguments(positional: readonly unknown[]): this {
    this.#arguments = positional;
    return this;
  }

  invalid(problem: string): Error {
    return invalid(this.name, problem);
  }

  /** A tensor's memory, under its own view or another. */
  operand(tensor: Tensor, view?: View): Operand {
    const operand = tensor.use(this.name);
    return view && view !== operand.view ? { storage: operand.storage, view } : operand;
  }

  /** A new dense tensor, for a task to fill. Make it after all checks, so that a refusal leaves nothing behind. */
  result<T extends DType>(dtype: T, shape: readonly number[]): Tensor<T> {
    this.engine.checkType(this.name, dtype);
    const view = resultView(this.name, dtype, shape);
    const storage = this.engine.reserve(this.name, elementCount(shape) * elementBytes[dtype]);
    return new Tensor(this.engine, storage, view, this.#sources);
  }

  /** Another tensor over the same memory. */
  alias<T extends DType>(tensor: Tensor<T>, view: View): Tensor<T> {
    this.#announce(view);
    return new Tensor(this.engine, this.operand(tensor).storage, view, this.#sources);
  }

  queue(
    work: Task["work"],
    inputs: readonly Operand[],
    outputs: readonly Operand[],
    words: readonly number[] = [],
  ): void {
    this.#announce(outputs[0]?.view);
    this.engine.queue.add({ policy: this.policy, work, inputs, outputs, words });
  }

  /** Queues a planner's work. */
  plan(
    work: Omit<PlannedWork, "kind">,
    inputs: readonly Operand[],
    outputs: readonly Tensor[],
    words?: readonly number[],
  ): void {
    this.queue(
      { kind: "planned", ...work },
      inputs,
      outputs.map((output) => this.operand(output)),
      words,
    );
  }

  /** Queues a program with one output. The inputs broadcast to `shape`, and `numbers` are its arguments. */
  map<T extends DType>(
    program: ElementProgram,
    shape: readonly number[],
    inputs: readonly Tensor[],
    numbers: readonly number[] = [],
  ): Tensor<T> {
    const result = this.result(program.outputs[0] as T, shape);
    const operands = inputs.map((input) => this.operand(input, broadcastView(input.view, shape)));
    const words = program.arguments.flatMap((type, at) => argumentWords(type, numbers[at] ?? 0));
    this.queue({ kind: "element", program }, operands, [this.operand(result)], words);
    return result;
  }

  /** A dense copy. Dispose it as soon as the task that reads it is queued. */
  copy<T extends DType>(tensor: Tensor<T>): Tensor<T> {
    return this.map(copyProgram(tensor.dtype), tensor.shape, [tensor]);
  }

  /** Once, when the call has passed its checks. */
  #announce(result: View | undefined): void {
    const { observers, open } = this.engine;
    if (observers.length === 0 || this.#announced) return;
    this.#announced = true;
    const views = this.#sources.length > 0 || !result ? this.#sources.map(({ view }) => view) : [result];
    const record = {
      name: this.name,
      deviceId: open.id,
      backend: open.backend,
      views,
      arguments: this.#arguments,
      options: this.#options,
      policy: this.policy,
      keepsSubnormals: this.engine.target.subnormals !== "device",
    };
    for (const observer of observers) observer.call?.(record);
  }
}
