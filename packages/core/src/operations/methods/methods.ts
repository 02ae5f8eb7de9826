// Operations as methods of a tensor. They need the tensor's class, so they join it here, from above.

import type { DType } from "../../memory/host-data.js";
import { Tensor } from "../../tensor/tensor.js";
import { entriesOf } from "../define.js";
import * as operations from "../index.js";
import { at, type Index } from "./at.js";
import type { OperationMethods } from "./declarations.js";
import { methodNames } from "./names.js";
import { format, print } from "./print.js";

export interface TensorMethods<D extends DType> extends OperationMethods {
  /** A view with the axes reversed. */
  readonly T: Tensor<D>;
  /** NumPy's `x[…]`: `x.at(":", 13)` or `x.at(":, 13")` is `x[:, 13]`. It is a view, unless an index is a list or a tensor. */
  at(...indices: readonly Index[]): Tensor<D>;
  /** The values as NumPy prints them. Of more than 1,000, only those at the corners are read. */
  format(): Promise<string>;
  /** Writes `format()` to the console. */
  print(): Promise<void>;
}

declare module "../../tensor/tensor.js" {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- It merges with the class.
  interface Tensor<T extends DType = DType> extends TensorMethods<T> {}
}

/** Called before any tensor is made. Loading a module must do nothing, since bundlers may skip it. */
export function addMethods(): void {
  const { prototype } = Tensor;
  if (Object.hasOwn(prototype, "at")) return;
  const add = (name: string, value: unknown): unknown =>
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  for (const entry of entriesOf(operations))
    for (const name of methodNames(entry.signature)) add(name, entry.method);
  for (const [name, method] of Object.entries({ at, format, print })) add(name, method);
  Object.defineProperty(prototype, "T", {
    get(this: Tensor) {
      return operations.transpose(this);
    },
  });
}
