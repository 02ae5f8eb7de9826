import type { Runtime, Tensor } from "@samebit/core";
import { damaged, invalidInput } from "../errors.js";
import type { Node } from "../format/graph.js";
import { pastInt32, tensorOf } from "../values/transfer.js";
import { isKnown, isSequence, onDevice } from "../values/value.js";
import type { ElementType, Known, Sequence, TensorValue, Value } from "../values/value.js";

/** An i32 tensor is i64 if the first of the node's i32 and i64 inputs is. `onDevice` says otherwise. */
export type Result = Tensor | Value | undefined;

const isTensor = (result: Result): result is Tensor => Boolean(result) && "dtype" in (result as object);

/** One node with its inputs. They are read by position, and one that is read must be there. */
export class Call {
  readonly runtime: Runtime;
  readonly node: Node;
  readonly attributes: Node["attributes"];
  readonly opset: number;
  /** `undefined` for one that the node leaves out. */
  readonly inputs: readonly (Value | undefined)[];
  /** What the operator's `prepare` gave. */
  readonly prepared: Tensor | undefined;

  constructor(runtime: Runtime, node: Node, inputs: readonly (Value | undefined)[], prepared?: Tensor) {
    this.runtime = runtime;
    this.node = node;
    this.attributes = node.attributes;
    this.opset = node.opset;
    this.inputs = inputs;
    this.prepared = prepared;
  }

  has(at: number): boolean {
    return this.inputs[at] !== undefined;
  }

  /** Whether the node names this output. */
  wants(at: number): boolean {
    return Boolean(this.node.outputs[at]);
  }

  value(at: number): TensorValue {
    const value = this.inputs[at];
    if (value === undefined) throw damaged(`input ${at} is missing`);
    if (value === null || isSequence(value)) throw invalidInput(`input ${at} must be a tensor`);
    return value;
  }

  sequence(at: number): Sequence {
    const value = this.inputs[at];
    if (!isSequence(value)) throw invalidInput(`input ${at} must be a sequence`);
    return value;
  }

  type(at: number): ElementType {
    return this.value(at).type;
  }

  shape(at: number): readonly number[] {
    return this.value(at).shape;
  }

  tensor(at: number): Tensor {
    return tensorOf(this.runtime, this.value(at));
  }

  optional(at: number): Tensor | undefined {
    return this.has(at) ? this.tensor(at) : undefined;
  }

  tensors(from = 0): Tensor[] {
    return this.inputs.slice(from).map((_, at) => this.tensor(from + at));
  }

  /** A number where the input is a known scalar, which spares a kernel the load. Never for bool. */
  operand(at: number): Tensor | number {
    const { type, shape, data } = this.value(at);
    const isNumber = data && shape.length === 0 && type !== "bool" && pastInt32(data) === undefined;
    return isNumber ? Number(data[0]) : this.tensor(at);
  }

  /** For an input that the operator lists as `known`, and for every input of a fold. */
  known(at: number): Known {
    const value = this.value(at);
    if (!isKnown(value)) throw new RangeError(`${this.node.opType} does not list input ${at} as known`);
    return value;
  }

  /** An i64 past 2⁵³ is rounded, which still leaves it past every axis. */
  numbers(at: number): number[] {
    return Array.from<number | bigint, number>(this.known(at).data, Number);
  }

  number(at: number): number {
    const [only, ...others] = this.numbers(at);
    if (only === undefined || others.length > 0) throw invalidInput(`input ${at} must have one element`);
    return only;
  }

  /** One of this node's results, with its ONNX type. */
  typed(result: Result): Value | undefined {
    if (!isTensor(result)) return result;
    if (result.dtype !== "i32") return onDevice(result);
    const like = this.inputs
      .map((input) => (isSequence(input) ? input[0] : input))
      .find((input) => input?.type === "i32" || input?.type === "i64");
    return onDevice(result, like?.type);
  }
}
