import type { ModelProto } from "onnx-buf";
import { damaged, OnnxError } from "../errors.js";
import type { Bytes } from "./bytes.js";
import { ExternalData } from "./external.js";
import { buildGraph } from "./graph-builder.js";
import type { Model } from "./graph.js";
import { Budget, MAX_FILE_BYTES, tooLarge } from "./limits.js";
import { otherFormat } from "./other-formats.js";
import { decodeOutline } from "./outline.js";
import { Wire } from "./wire.js";

function outlineOf(wire: Wire): Required<Pick<ModelProto, "graph">> & ModelProto {
  try {
    if (wire.file.length > MAX_FILE_BYTES)
      throw tooLarge(`the file has ${wire.file.length} bytes, past ONNX's limit of 2 GiB`);
    const outline = decodeOutline(wire);
    if (!outline.graph) throw damaged("the file is not a valid ONNX model: it has no graph");
    return { ...outline, graph: outline.graph };
  } catch (error) {
    const found = error instanceof OnnxError && error.code !== "unreadable" && otherFormat(wire.file);
    throw found ? damaged(found) : error;
  }
}

/** Its tensors are ranges of `file`. Those that are elsewhere have no bytes until `external` is attached. */
export function decodeModel(file: Bytes): { model: Model; external: ExternalData } {
  const [wire, budget, unsupported] = [new Wire(file), new Budget(), new Set<string>()];
  const [outline, external] = [outlineOf(wire), new ExternalData(budget)];
  const graph = buildGraph(outline, outline.graph, { wire, budget, external, unsupported });
  if (graph.outputs.length === 0) throw damaged("the model has no outputs");
  const metadata = new Map(outline.metadataProps.map(({ key, value }) => [key, value]));
  return { model: { graph, metadata, unsupported: [...unsupported] }, external };
}
