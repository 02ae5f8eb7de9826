import type { Runtime } from "@samebit/core";
import { decodeModel } from "./format/decode.js";
import { createModel, type Model } from "./model.js";

/** Reads a model, checks that all of it is supported, and puts its weights on the runtime's device. */
export function loadModel(runtime: Runtime, bytes: Uint8Array): Promise<Model> {
  return Promise.resolve(bytes)
    .then(decodeModel)
    .then((decoded) => createModel(runtime, decoded));
}
