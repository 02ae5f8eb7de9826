// A model as checked, plain data. Its nodes are in order, and no two values have one name, even in subgraphs.

import type { Attributes } from "./attributes.js";
import type { Bytes } from "./bytes.js";

/** A length, the name of one that varies, or `undefined` where the model does not say. */
export type Dimension = number | string | undefined;

/** An input or output, as the model declares it. */
export interface ValueInfo {
  readonly name: string;
  /** Of the elements, such as `f32` or `i64`. `undefined` where the model does not say. */
  readonly type: string | undefined;
  /** `undefined` where even the rank is open. */
  readonly shape: readonly Dimension[] | undefined;
  /** It is an array of tensors. */
  readonly isSequence: boolean;
  /** It may be `null`. */
  readonly isOptional: boolean;
}

export interface StoredTensor {
  /** Of the elements. It may be one that is not supported. */
  readonly type: string;
  readonly shape: readonly number[];
  /** As in `raw_data`. It may hold on to the whole file, so loading lets go of it. */
  bytes: Bytes;
}

export interface Node {
  readonly name: string;
  /** Empty for the default domain. */
  readonly domain: string;
  readonly opType: string;
  /** The version of its domain that the model imports. */
  readonly opset: number;
  /** An empty name stands for one that is left out. */
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly attributes: Attributes<Graph>;
}

export interface Graph {
  /** Without those that have an initializer. */
  readonly inputs: readonly ValueInfo[];
  readonly outputs: readonly ValueInfo[];
  readonly initializers: ReadonlyMap<string, StoredTensor>;
  readonly nodes: readonly Node[];
}

export interface Model {
  readonly graph: Graph;
  readonly metadata: ReadonlyMap<string, string>;
  /** What reading found that Samebit lacks. Each is a phrase for a list. */
  readonly unsupported: readonly string[];
}

export const operatorName = ({ domain, opType }: Node): string => (domain ? `${domain}.${opType}` : opType);
