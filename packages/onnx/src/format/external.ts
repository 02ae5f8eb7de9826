// Tensors whose values are in other files. They have no bytes until `attach`, so that a model can be refused
// before its weights are fetched.

import type { TensorProto } from "onnx-buf";
import { damaged, OnnxError, quoted } from "../errors.js";
import { NO_BYTES, partOf, type Bytes } from "./bytes.js";
import type { StoredTensor } from "./graph.js";
import type { Budget } from "./limits.js";

/** `location` has passed `insideFolder`. No more than the first `neededBytes` will be read. */
export type OpenExternal = (location: string, neededBytes: number) => Promise<Bytes>;

interface Placed {
  readonly name: string;
  readonly offset: number;
  readonly sizeBytes: number;
  readonly stored: StoredTensor;
}

/** A relative path with single `/` between its parts, or `undefined` if it could lead out of a folder. */
export function insideFolder(location: string): string | undefined {
  const parts = location.split(/[/\\]/).filter((part) => part !== "" && part !== ".");
  const leaves = /^([/\\]|[a-z][a-z\d+.-]*:)|\0/i.test(location) || parts.includes("..");
  return leaves || parts.length === 0 ? undefined : parts.join("/");
}

function placeOf({ name, externalData }: TensorProto, sizeBytes: number): [location: string, offset: number] {
  const entries = new Map(externalData.map(({ key, value }) => [key, value]));
  const [offset = 0, length = 0] = ["offset", "length"].map((key) => {
    const text = entries.get(key) ?? "0";
    if (!/^\d{1,15}$/.test(text)) throw damaged(`the tensor ${quoted(name)} has the ${key} ${quoted(text)}`);
    return Number(text);
  });
  if (length !== 0 && length !== sizeBytes)
    throw damaged(`the tensor ${quoted(name)} needs ${sizeBytes} bytes of external data, and has ${length}`);
  const given = entries.get("location") ?? "";
  const location = insideFolder(given);
  if (location !== undefined) return [location, offset];
  const problem = `the data of the tensor ${quoted(name)} is at ${quoted(given)}`;
  throw new OnnxError("unreadable", `${problem}, which is not a file inside the model's folder`);
}

export class ExternalData {
  readonly #budget: Budget;
  readonly #files = new Map<string, Map<string, Placed>>();
  readonly #waiting: (() => void)[] = [];
  readonly #tensors = new Set<StoredTensor>();

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  /** Tied weights, which name the same bytes in the same way, become one tensor. */
  add(proto: TensorProto, { type, shape }: Omit<StoredTensor, "bytes">, sizeBytes: number): StoredTensor {
    const [location, offset] = placeOf(proto, sizeBytes);
    const key = `${offset} ${type} ${shape.join()}`;
    const tensors = this.#files.get(location) ?? new Map<string, Placed>();
    const stored = tensors.get(key)?.stored ?? { type, shape, bytes: NO_BYTES };
    this.#files.set(location, tensors.set(key, { name: proto.name, offset, sizeBytes, stored }));
    this.#tensors.add(stored);
    return stored;
  }

  /** Calls it now, or in `attach` if one of the tensors is external. */
  whenReady(tensors: readonly StoredTensor[], use: () => void): void {
    if (tensors.some((stored) => this.#tensors.has(stored))) this.#waiting.push(use);
    else use();
  }

  async attach(open: OpenExternal): Promise<void> {
    for (const [location, tensors] of this.#files) {
      const placed = [...tensors.values()];
      const neededBytes = placed.reduce(
        (most, { offset, sizeBytes }) => Math.max(most, offset + sizeBytes),
        0,
      );
      const file = await open(location, neededBytes);
      for (const { name, offset, sizeBytes, stored } of placed) {
        if (offset + sizeBytes > file.length)
          throw damaged(
            `the external data ${quoted(location)} is cut short: it has ${file.length} bytes, ` +
              `and the tensor ${quoted(name)} ends at ${offset + sizeBytes}`,
          );
        stored.bytes = partOf(file, offset, sizeBytes);
      }
      const totalBytes = placed.reduce((total, { sizeBytes }) => total + sizeBytes, 0);
      this.#budget.spend("expandedBytes", Math.max(totalBytes - neededBytes, 0));
    }
    for (const use of this.#waiting) use();
  }
}
