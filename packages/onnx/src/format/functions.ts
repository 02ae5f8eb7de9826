// A model's own functions, and the attributes that a call gives one.

import type { AttributeProto, FunctionProto, NodeProto } from "onnx-buf";
import { damaged, quoted } from "../errors.js";
import type { Scope } from "./names.js";
import { decodeOpsets, domainName, type Opsets } from "./opsets.js";

export interface LocalFunction {
  readonly proto: FunctionProto;
  readonly opsets: Opsets;
}

/** Where a node or an attribute is written. */
export interface Frame {
  readonly scope: Scope;
  readonly opsets: Opsets;
  /** The calls that it is inside, outermost first. */
  readonly calls: readonly LocalFunction[];
  /** Of the innermost call. */
  readonly attributes: ReadonlyMap<string, Bound>;
  /** For the names of its nodes. */
  readonly prefix: string;
}

/** A graph that is passed to a function still sees the values around the place where it is written. */
export interface Bound {
  readonly proto: AttributeProto;
  readonly frame: Frame;
}

const keyOf = (domain: string, name: string, overload: string): string =>
  JSON.stringify([domainName(domain), name, overload]);

/** Gives a look-up of the function that a node calls. */
export function localFunctions(
  protos: readonly FunctionProto[],
): (node: NodeProto) => LocalFunction | undefined {
  const functions = new Map<string, LocalFunction>();
  for (const proto of protos) {
    const key = keyOf(proto.domain, proto.name, proto.overload);
    if (functions.has(key)) throw damaged(`the function ${quoted(proto.name)} is defined twice`);
    functions.set(key, { proto, opsets: decodeOpsets(proto.opsetImport) });
  }
  return ({ domain, opType, overload }) =>
    functions.size > 0 ? functions.get(keyOf(domain, opType, overload)) : undefined;
}

/** A reference to an attribute that the call leaves out is itself left out. */
export function boundAttributes({ opType, attribute }: NodeProto, frame: Frame): Map<string, Bound> {
  const bound = new Map<string, Bound>();
  for (const proto of attribute) {
    const problem = (text: string): Error =>
      damaged(`the attribute ${quoted(proto.name)} of ${quoted(opType)} ${text}`);
    if (bound.has(proto.name)) throw problem("is given twice");
    if (proto.refAttrName && frame.calls.length === 0)
      throw problem("refers to another, outside any function");
    const value = proto.refAttrName ? frame.attributes.get(proto.refAttrName) : { proto, frame };
    if (value) bound.set(proto.name, value);
  }
  return bound;
}
