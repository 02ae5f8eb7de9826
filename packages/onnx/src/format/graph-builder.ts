// Makes checked graphs of the file's: functions are inlined, `Constant` nodes become initializers, and nodes are sorted.

import type { GraphProto, ModelProto, NodeProto, ValueInfoProto } from "onnx-buf";
import { damaged, quoted } from "../errors.js";
import { Attributes, type Attribute } from "./attributes.js";
import { decodeAttribute, decodeConstant } from "./constants.js";
import { decodeInfo } from "./declarations.js";
import { boundAttributes, localFunctions, type Bound, type Frame, type LocalFunction } from "./functions.js";
import type { Graph, Node, StoredTensor, ValueInfo } from "./graph.js";
import { MAX_NESTING, tooDeep } from "./limits.js";
import { Scope, UniqueNames } from "./names.js";
import { decodeOpsets, domainName, NEWEST_OPSET, opsetOf } from "./opsets.js";
import { inOrder } from "./order.js";
import { decodeSparse, decodeTensor, type Reading } from "./tensors.js";

/** The graph that nodes are added to. */
interface Body {
  readonly nodes: Node[];
  readonly initializers: Map<string, StoredTensor>;
  readonly depth: number;
}

/** All the calls of a function share its constants. */
function once<Proto extends object, Value>(
  reading: Reading,
  decode: (proto: Proto, reading: Reading) => Value,
): (proto: Proto) => Value {
  const values = new Map<Proto, Value>();
  return (proto) => {
    if (!values.has(proto)) values.set(proto, decode(proto, reading));
    return values.get(proto) as Value;
  };
}

export function buildGraph(model: ModelProto, main: GraphProto, reading: Reading): Graph {
  const { budget, unsupported } = reading;
  const names = new UniqueNames(budget);
  const [opsets, functionOf] = [decodeOpsets(model.opsetImport), localFunctions(model.functions)];
  const [tensorOf, sparseOf] = [once(reading, decodeTensor), once(reading, decodeSparse)];
  const [constantOf, valueOf] = [once(reading, decodeConstant), once(reading, decodeAttribute)];

  function attributeOf({ proto, frame }: Bound, depth: number): Attribute<Graph> {
    if (!proto.g) return valueOf(proto);
    return { kind: "graph", value: graphOf(proto.g, { ...frame, scope: new Scope(frame.scope) }, depth + 1) };
  }

  function addNode(proto: NodeProto, frame: Frame, body: Body): void {
    const [{ scope }, { opType }, domain] = [frame, proto, domainName(proto.domain)];
    const name = proto.name && frame.prefix + proto.name;
    budget.spend("nodes");
    budget.spend("items", proto.input.length + proto.output.length + proto.attribute.length);
    budget.spend("textBytes", name.length + opType.length + domain.length + proto.overload.length);
    const inputs = proto.input.map((input) => scope.resolve(input));
    const outputs = proto.output.map((output) => scope.resolve(output));
    const [bound, called] = [boundAttributes(proto, frame), functionOf(proto)];
    if (called) {
      inline(called, { name: name || frame.prefix + opType, inputs, outputs }, bound, frame, body);
      return;
    }

    const opset = opsetOf(domain, frame.opsets.get(domain) ?? opsets.get(domain), unsupported);
    if (domain === "" && opType === "Constant") {
      const [[value], [output = ""]] = [bound.values(), outputs];
      if (!value || bound.size > 1 || outputs.length !== 1)
        throw damaged(`the Constant ${quoted(output)} must have one attribute and one output`);
      if (output) body.initializers.set(output, constantOf(value.proto));
      return;
    }
    budget.spend("messages", bound.size);
    const attributes = new Attributes(
      [...bound].map(([key, value]) => [key, attributeOf(value, body.depth)]),
    );
    body.nodes.push({ name, domain, opType, opset, inputs, outputs, attributes });
  }

  /** `given` has the names that some of the nodes' outputs must take. */
  function addNodes(
    protos: readonly NodeProto[],
    frame: Frame,
    body: Body,
    given?: Map<string, string>,
  ): void {
    if (body.depth > MAX_NESTING) throw tooDeep();
    for (const { output } of protos)
      for (const name of output) if (name) frame.scope.declare(name, given?.get(name) ?? names.take(name));
    for (const proto of protos) {
      addNode(proto, frame, body);
      for (const name of proto.output) frame.scope.reach(name);
    }
  }

  function inline(
    called: LocalFunction,
    call: Pick<Node, "name" | "inputs" | "outputs">,
    attributes: Map<string, Bound>,
    { calls }: Frame,
    body: Body,
  ): void {
    const { name, input, output, attributeProto, node } = called.proto;
    if (calls.includes(called)) throw damaged(`the function ${quoted(name)} calls itself`);
    if (call.inputs.length > input.length || call.outputs.length > output.length)
      throw damaged(`a call of the function ${quoted(name)} has more inputs or outputs than it does`);
    budget.spend("items", input.length + attributeProto.length);
    const [scope, prefix] = [new Scope(), `${call.name}/`];
    const frame = { scope, opsets: called.opsets, calls: [...calls, called], attributes, prefix };
    for (const proto of attributeProto)
      if (!attributes.has(proto.name)) attributes.set(proto.name, { proto, frame });
    for (const [at, formal] of input.entries()) scope.define(formal, call.inputs[at] ?? "");
    const results = call.outputs.flatMap((actual, at) =>
      actual ? [[output[at] ?? "", actual] as const] : [],
    );
    addNodes(node, frame, { ...body, depth: body.depth + 1 }, new Map(results));

    // A function may give back its input, or one value twice.
    const formals = new Set(input);
    for (const [formal, actual] of results) {
      const value = scope.resolve(formal);
      if (value === "") throw damaged(`the function ${quoted(name)} gives a value that is left out`);
      if (value === actual && !formals.has(formal)) continue;
      budget.spend("nodes");
      const identity = { name: "", domain: "", opType: "Identity", opset: NEWEST_OPSET };
      body.nodes.push({ ...identity, inputs: [value], outputs: [actual], attributes: new Attributes() });
    }
  }

  function infoOf(proto: ValueInfoProto, name: string): ValueInfo {
    const info = decodeInfo(proto);
    budget.spend("messages", 1 + (info.shape?.length ?? 0));
    return { ...info, name };
  }

  function graphOf(proto: GraphProto, frame: Frame, depth: number): Graph {
    const stored = [
      ...proto.initializer.map((tensor) => [tensor.name, tensorOf(tensor)] as const),
      ...proto.sparseInitializer.map((tensor) => [tensor.values?.name ?? "", sparseOf(tensor)] as const),
    ];
    budget.spend("messages", 1 + stored.length);
    budget.spend("items", proto.input.length);
    const define = (name: string): string => frame.scope.define(name, names.take(name));
    const constants = new Set(stored.map(([name]) => name));
    const inputs = proto.input.flatMap((info) =>
      constants.has(info.name) ? [] : infoOf(info, define(info.name)),
    );
    const initializers = new Map(stored.map(([name, tensor]) => [define(name), tensor]));
    const nodes: Node[] = [];
    addNodes(proto.node, frame, { nodes, initializers, depth });
    const outputs = proto.output.map((info) => infoOf(info, frame.scope.resolve(info.name)));
    if (outputs.some(({ name }) => name === "")) throw damaged("an output of a graph has no name");
    return { inputs, outputs, initializers, nodes: inOrder(nodes) };
  }

  return graphOf(main, { scope: new Scope(), opsets, calls: [], attributes: new Map(), prefix: "" }, 0);
}
