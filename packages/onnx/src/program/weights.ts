// A model's constants, each put once where its users need it.

import type { Runtime } from "@samebit/core";
import type { Node, StoredTensor } from "../format/graph.js";
import { storedData, storedKnown } from "../format/stored.js";
import { Call } from "../operators/call.js";
import { pastInt32 } from "../values/transfer.js";
import { deviceType, elementCount, onDevice, type ElementType, type TensorValue } from "../values/value.js";
import { MAX_SMALL_ELEMENTS, type Analysis } from "./analysis.js";
import { atNode } from "./node-error.js";

/** By initializer; and by node, what its operator has prepared from them. */
export type Weights = ReadonlyMap<StoredTensor | Node, TensorValue>;

interface Places {
  readonly host: Set<StoredTensor | undefined>;
  readonly device: Set<StoredTensor | undefined>;
}

function findPlaces({ instructions, outputs, constant }: Analysis, places: Places): Places {
  for (const name of outputs) places.device.add(constant(name));
  for (const { node, operator, mode, needs, subgraphs } of instructions) {
    for (const name of needs) places.host.add(constant(name));
    for (const at of operator.prefersKnown ?? []) places.host.add(constant(node.inputs[at] ?? ""));
    for (const [at, name] of node.inputs.entries())
      if (mode !== "fold" && !operator.known?.includes(at)) places.device.add(constant(name));
    for (const inner of subgraphs.values()) findPlaces(inner, places);
  }
  return places;
}

function place(runtime: Runtime, stored: StoredTensor, { host, device }: Places): TensorValue {
  const [type, shape] = [stored.type as ElementType, stored.shape];
  const data = storedData(stored);
  const fits =
    !(data instanceof BigInt64Array) || pastInt32(data as BigInt64Array<ArrayBuffer>) === undefined;
  const isOnHost = host.has(stored) || !fits || elementCount(shape) <= MAX_SMALL_ELEMENTS;
  const value = isOnHost ? storedKnown(stored) : { type, shape };
  if (!device.has(stored) || !fits) return value;
  return { ...value, tensor: runtime.tensor(data, shape, { dtype: deviceType(type) }).keep() };
}

function prepare(
  runtime: Runtime,
  { instructions, constant }: Analysis,
  weights: Map<StoredTensor | Node, TensorValue>,
): void {
  for (const { node, operator, subgraphs } of instructions) {
    for (const inner of subgraphs.values()) prepare(runtime, inner, weights);
    if (!operator.prepare) continue;
    const inputs = node.inputs.map(constant).map((stored) => stored && weights.get(stored));
    try {
      const tensor = runtime.scope(() => operator.prepare?.(new Call(runtime, node, inputs))?.keep());
      if (tensor) weights.set(node, onDevice(tensor));
    } catch (error) {
      throw atNode(node, error);
    }
  }
}

export function disposeWeights(weights: Weights): void {
  for (const { tensor } of weights.values()) tensor?.dispose();
}

export async function loadWeights(runtime: Runtime, analysis: Analysis): Promise<Weights> {
  const places = findPlaces(analysis, { host: new Set(), device: new Set() });
  const weights = new Map<StoredTensor | Node, TensorValue>();
  try {
    for (const stored of new Set([...places.device, ...places.host])) {
      if (!stored) continue;
      weights.set(stored, place(runtime, stored, places));
      stored.bytes = new Uint8Array();
      await runtime.ready();
    }
    prepare(runtime, analysis, weights);
    return weights;
  } catch (error) {
    disposeWeights(weights);
    throw error;
  }
}
