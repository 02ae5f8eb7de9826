// Damages valid models, from a seed, and runs what still loads.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fromBinary, ScalarType, toBinary } from "@bufbuild/protobuf";
import { reflect } from "@bufbuild/protobuf/reflect";
import { onnxFolder } from "@samebit/drivers";
import { ModelProtoSchema, TensorProtoSchema } from "onnx-buf";
import { loadModel } from "../dist/index.js";
import { graph, host, model, node } from "./build.js";

/** Small ones, which often leave a model valid, and ones past each limit. */
const INTEGERS = [-3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 13, 16, 22, 2 ** 32, -(2 ** 40), 2 ** 62];
const FLOATS = [0, -1, 0.5, 3, 1e-40, 3e38, Infinity, NaN];

function randomFrom(seed) {
  let state = seed;
  const below = (count) => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x7feb352d);
    return ((Math.imul(mixed ^ (mixed >>> 15), 0x846ca68b) >>> 8) % count) | 0;
  };
  return { below, pick: (items) => items[below(items.length)] };
}

/** It has what the node tests lack: a function, external data, sparse data and typed fields. */
function ownModel() {
  const branch = graph({
    nodes: [node("local.F", ["x", "far"], "inner", { slope: 0.5 })],
    outputs: ["inner"],
  });
  const leaky = {
    ...node("LeakyRelu", ["sum"], "c"),
    attribute: [{ name: "alpha", refAttrName: "slope", type: 1 }],
  };
  const main = graph({
    inputs: { x: { type: "f32", shape: [2] }, yes: { type: "bool", shape: [] } },
    nodes: [
      node("If", ["yes"], "a", { then_branch: branch, else_branch: branch }),
      node("Mul", ["a", "s"], "y"),
    ],
    outputs: ["y"],
  });
  const externalData = Object.entries({ location: "w", offset: "4", length: "8" }).map(([key, value]) => ({
    key,
    value,
  }));
  const initializer = [{ name: "far", dataType: 1, dims: [2n], dataLocation: 1, externalData }];
  const values = { name: "s", dataType: 1, dims: [1n], floatData: [2] };
  const sparseInitializer = [{ values, indices: { dataType: 7, dims: [1n], int64Data: [1n] }, dims: [2n] }];
  const functions = [
    {
      domain: "local",
      name: "F",
      input: ["a", "b"],
      output: ["c"],
      node: [node("Add", ["a", "b"], "sum"), leaky],
    },
  ];
  const bytes = model({
    outputs: [],
    fields: { functions, graph: { ...main, initializer, sparseInitializer } },
  });
  return fromBinary(ModelProtoSchema, bytes);
}

const root = () => join(onnxFolder(), "backend/test/data/node");

/** Most of its inputs become initializers, so that their values are right at first, and can be damaged too. */
function nodeTest(name, { below }) {
  const proto = fromBinary(ModelProtoSchema, new Uint8Array(readFileSync(join(root(), name, "model.onnx"))));
  for (const [at, { name: input, type }] of proto.graph.input.entries()) {
    if (type.value.case !== "tensorType" || below(at === 0 ? 2 : 8) === 0) continue;
    const bytes = new Uint8Array(readFileSync(join(root(), name, `test_data_set_0/input_${at}.pb`)));
    proto.graph.initializer.push({ ...fromBinary(TensorProtoSchema, bytes), name: input });
  }
  return proto;
}

/** Each field that is set, and each list, at any depth. */
function placesIn(message) {
  return message.fields.flatMap((field) => {
    if (!message.isSet(field)) return field.name === "dims" ? [{ message, field }] : [];
    const value = message.get(field);
    const items = field.fieldKind === "list" ? [...value] : [value];
    return [{ message, field, items }, ...(field.message ? items.flatMap(placesIn) : [])];
  });
}

function changeStructure(proto, donor, { below, pick }) {
  const places = placesIn(reflect(ModelProtoSchema, proto));
  // A change to these seldom stops a model from loading, so it reaches the operators.
  const vital = places.filter(({ field }) =>
    /^(op_type|attribute|[ifs]|ints|floats|dims|raw_data|version|elem_type)$/.test(field.name),
  );
  const { message, field, items = [] } = pick(vital.length > 0 && below(3) > 0 ? vital : places);
  const others = [...places, ...placesIn(reflect(ModelProtoSchema, donor))].filter(
    (place) => place.field === field,
  );
  function another() {
    if (field.scalar === ScalarType.FLOAT) return pick(FLOATS);
    if (field.scalar === ScalarType.INT64) return BigInt(pick(INTEGERS));
    if (field.scalar === ScalarType.INT32) return pick(INTEGERS) | 0;
    const found = pick(others.flatMap((place) => place.items ?? []));
    if (field.message)
      return reflect(found.desc, fromBinary(found.desc, toBinary(found.desc, found.message)));
    return field.scalar === ScalarType.STRING && below(4) === 0 ? "" : found;
  }
  if (field.name === "raw_data" && items[0].length >= 8 && message.message.dataType === 7) {
    const view = new DataView(items[0].buffer, items[0].byteOffset);
    return view.setBigInt64(8 * below(items[0].length >> 3), BigInt(pick(INTEGERS)), true);
  }
  if (field.name === "dims" && below(8) > 0) return reshape(message.message, { below });
  if (field.fieldKind !== "list")
    return below(5) === 0 ? message.clear(field) : message.set(field, another());
  const changed = items.toSpliced(below(items.length + 1), below(2), ...(below(3) > 0 ? [another()] : []));
  message.get(field).clear();
  for (const item of changed) message.get(field).add(item);
}

/** Another shape, with as much data as that needs. */
function reshape(tensor, { below }) {
  const count = () => Number(tensor.dims.reduce((a, b) => a * b, 1n));
  const [{ rawData }, before] = [tensor, count()];
  tensor.dims.splice(below(tensor.dims.length + 1), below(2), ...(below(3) > 0 ? [BigInt(below(4))] : []));
  const length = (rawData?.length / before) * count();
  if (length >= 0 && length < 1 << 20)
    tensor.rawData = Uint8Array.from({ length }, (_, at) => rawData[at % rawData.length]);
}

function changeBytes(bytes, { below }) {
  // The structure is mostly at the ends, and the weights are between.
  const distance = below(Math.min(bytes.length, 400));
  const at = below(2) === 0 ? distance : bytes.length - 1 - distance;
  if (below(8) === 0) return bytes.subarray(0, at);
  const replacement = [
    [],
    [below(256)],
    [bytes[at] ^ (1 << below(8))],
    [bytes[at] ^ 1],
    [bytes[at], below(256)],
  ][below(5)];
  return Buffer.concat([bytes.subarray(0, at), Uint8Array.from(replacement), bytes.subarray(at + 1)]);
}

let names;

export function mutant(seed) {
  names ??= readdirSync(root())
    .filter((name) => !/FLOAT[48]|float[48]|INT[24]|string|strnorm|ai_onnx_ml/.test(name))
    .sort();
  const random = randomFrom(Math.imul(seed, 0x2c1b3c6d));
  const name = random.below(10) === 0 ? "own" : random.pick(names);
  const proto = name === "own" ? ownModel() : nodeTest(name, random);
  if (random.below(4) === 0) return { name, bytes: changeBytes(toBinary(ModelProtoSchema, proto), random) };
  // A neighbour by name has other attributes of the same operator.
  const donor = random.below(2) === 0 ? random.pick(names) : names.at(names.indexOf(name) - random.below(8));
  for (let count = 1 + random.below(2); count > 0; count--)
    changeStructure(proto, nodeTest(donor, random), random);
  return { name, bytes: toBinary(ModelProtoSchema, proto) };
}

function inputFor({ type = "f32", shape = [2], isSequence }) {
  const lengths = shape.map((length) => (typeof length === "number" && length < 100 ? length : 2));
  const count = Math.min(
    lengths.reduce((a, b) => a * b, 1),
    1 << 20,
  );
  const tensor = host(
    type,
    lengths,
    Array.from({ length: count }, (_, at) => (at + 1) % 2),
  );
  return isSequence ? [tensor, tensor] : tensor;
}

/** Only the device sees an index or a value that is out of range, and reading a result reports it. */
function expectTyped(error) {
  if (error.name !== "OnnxError" && !(error.name === "SamebitError" && error.code === "out-of-range"))
    throw error;
}

/** Gives `ran`, or the stage and code of a typed refusal. Any other error is thrown. */
export async function outcomeOf(runtime, bytes) {
  let stage = "load";
  try {
    using loaded = await loadModel(runtime, bytes, { externalData: { w: new Uint8Array(12) } });
    stage = "run";
    await runtime.scope(async () => {
      const outputs = await loaded.run(
        Object.fromEntries(loaded.inputs.map((info) => [info.name, inputFor(info)])),
      );
      for (const tensor of Object.values(outputs).flat()) await tensor?.read();
    });
    return "ran";
  } catch (error) {
    // Work that came before the refusal may have failed too.
    await runtime.finish().catch(expectTyped);
    expectTyped(error);
    return `${stage}: ${error.code}`;
  }
}
