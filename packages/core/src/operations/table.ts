// The operations as data, for tools that make calls from a description, as the runner does.

import { denseView } from "@samebit/generators";
import { invalid } from "../errors.js";
import { checkShape, sizeBytesOf } from "../graph/layout.js";
import { checkDType } from "../memory/host-data.js";
import { Storage } from "../memory/storage.js";
import { Tensor, type TensorType } from "../tensor/tensor.js";
import { entryOf, type Entry, type Signature } from "./define.js";
import * as exported from "./index.js";

let table: ReadonlyMap<string, Entry> | undefined;

/** Made on demand, so that a bundler can drop the operations that a program does not use. */
function entries(): ReadonlyMap<string, Entry> {
  return (table ??= new Map(
    Object.values(exported).flatMap((value) => {
      const entry = entryOf(value);
      return entry ? [[entry.signature.name, entry] as const] : [];
    }),
  ));
}

/** Every operation's signature, in the order of their names. Each is this package's function of that name. */
export function listOperations(): (Signature & { readonly isComposite: boolean })[] {
  return [...entries().values()]
    .map(({ signature, isComposite }) => {
      const { name, summary, types, takesRuntime, parameters, options, results, writesInPlace } = signature;
      const data = { name, summary, types, takesRuntime, parameters, options, results, writesInPlace };
      return { ...structuredClone(data), isComposite };
    })
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function withPlaceholders(operation: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => withPlaceholders(operation, item));
  if (!("dtype" in value && "shape" in value))
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, withPlaceholders(operation, item)]),
    );
  const view = denseView(checkDType(operation, value.dtype), checkShape(operation, value.shape as number[]));
  return new Tensor(undefined, new Storage(sizeBytesOf(view)), view, []);
}

/**
 * The types of a call's results, with no device. It takes the call's arguments, without a runtime and with a
 * `{ dtype, shape }` for each tensor, and throws what the call would throw on any device.
 */
export function inferTypes(operation: string, given: readonly unknown[]): TensorType[] {
  const entry = entries().get(operation);
  if (!entry) throw invalid("inferTypes", `there is no operation ${JSON.stringify(operation)}`);
  const results = entry.invoke(undefined, withPlaceholders(operation, given) as unknown[]);
  return results.map(({ dtype, shape }) => ({ dtype, shape }));
}
