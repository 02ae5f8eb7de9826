// Builds ONNX models of standard operators, with one input and one result, both f32.

import type { HostArray } from "../data.js";
import { peers } from "./library.js";

interface Protobuf {
  parse(schema: string): {
    root: { lookupType(name: string): { encode(message: object): { finish(): Uint8Array } } };
  };
}

/** The fields of ONNX's messages that the models use, with their numbers there. */
const SCHEMA = `syntax = "proto2";
message Model { optional int64 version = 1; optional Graph graph = 7; repeated Operators operators = 8; }
message Operators { optional int64 version = 2; }
message Graph { repeated Node nodes = 1; optional string name = 2; repeated Initialiser initialisers = 5; repeated Value inputs = 11; repeated Value outputs = 12; }
message Node { repeated string inputs = 1; repeated string outputs = 2; optional string operator = 4; repeated Attribute attributes = 5; }
message Attribute { optional string name = 1; optional int64 integer = 3; repeated int64 integers = 8; optional int32 kind = 20; }
message Initialiser { repeated int64 shape = 1; optional int32 element = 2; optional string name = 8; optional bytes bytes = 9; }
message Value { optional string name = 1; optional Type type = 2; }
message Type { optional TensorType tensor = 1; }
message TensorType { optional int32 element = 1; optional Shape shape = 2; }
message Shape { repeated Axis axes = 1; }
message Axis { optional int64 length = 1; }`;
const ELEMENTS = { f32: 1, i64: 7 };
const ATTRIBUTE_KINDS = { integer: 2, integers: 7 };
/** The first operator set with `Gelu`, and its format's version. */
const [OPERATOR_SET, IR_VERSION] = [20, 9];

export const INPUT = "input";

/** Each method gives the name of the value that it adds. */
export class OnnxGraph {
  readonly #nodes: object[] = [];
  readonly #initialisers: object[] = [];

  floats({ values, shape }: HostArray): string {
    return this.#initialiser(ELEMENTS.f32, shape, values.buffer);
  }

  integers(values: readonly number[]): string {
    return this.#initialiser(ELEMENTS.i64, [values.length], BigInt64Array.from(values, BigInt).buffer);
  }

  node(operator: string, inputs: string[], given: Record<string, number | number[]> = {}): string {
    const output = `value${this.#nodes.length}`;
    const attributes = Object.entries(given).map(([name, value]) => {
      const field = Array.isArray(value) ? "integers" : "integer";
      return { name, [field]: value, kind: ATTRIBUTE_KINDS[field] };
    });
    this.#nodes.push({ operator, inputs, outputs: [output], attributes });
    return output;
  }

  /** The input's shape is fixed, which lets onnxruntime fuse more. */
  encode(inputShape: readonly number[], output: string): Uint8Array {
    const shape = { axes: inputShape.map((length) => ({ length })) };
    const graph = {
      name: "benchmark",
      nodes: this.#nodes,
      initialisers: this.#initialisers,
      inputs: [{ name: INPUT, type: { tensor: { element: ELEMENTS.f32, shape } } }],
      outputs: [{ name: output, type: { tensor: { element: ELEMENTS.f32 } } }],
    };
    const { root } = (peers("protobufjs") as Protobuf).parse(SCHEMA);
    return root
      .lookupType("Model")
      .encode({ version: IR_VERSION, graph, operators: [{ version: OPERATOR_SET }] })
      .finish();
  }

  #initialiser(element: number, shape: readonly number[], buffer: ArrayBuffer): string {
    const name = `constant${this.#initialisers.length}`;
    this.#initialisers.push({ name, element, shape, bytes: new Uint8Array(buffer) });
    return name;
  }
}
