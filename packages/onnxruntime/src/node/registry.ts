import { createRequire } from "node:module";
import type * as common from "onnxruntime-common";

/** Transformers.js loads onnxruntime-node with `require`, and that brings its own CommonJS `onnxruntime-common`. */
export const registerBackend: typeof common.registerBackend = (name, backend, priority) => {
  let from = createRequire(import.meta.url);
  for (const next of ["@huggingface/transformers", "onnxruntime-node"])
    from = createRequire(from.resolve(next));
  (from("onnxruntime-common") as typeof common).registerBackend(name, backend, priority);
};
