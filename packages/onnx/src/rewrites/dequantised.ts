// Constant codes that a DequantizeLinear or a GatherBlockQuantized decodes stay codes. A product or a Gather that reads
// them gets them in rows, as core's quantised operations take them, and decodes only what it loads.

import { Attributes, type Attribute } from "../format/attributes.js";
import { operatorName, type Graph, type Node, type StoredTensor } from "../format/graph.js";
import { codesOf, type Codes, type Rows } from "./code-rows.js";
import { derivedName } from "./names.js";
import { FUSED_DOMAIN } from "./patterns.js";
import { isPacked, packedBytes } from "./packed-codes.js";

/** A node that reads a matrix of weights. Their rows lie along `axis`. */
interface Reader {
  readonly opType: "DecodingProduct" | "DecodingGather";
  readonly weights: string | undefined;
  readonly axis: number;
  readonly others: readonly string[];
}

function readerOf(node: Node): Reader | undefined {
  const { attributes, inputs } = node;
  const [first = "", second = "", third = ""] = inputs;
  switch (operatorName(node)) {
    case "MatMul":
      return { opType: "DecodingProduct", weights: second, axis: 0, others: [first, ""] };
    case "Gemm":
      return {
        opType: "DecodingProduct",
        weights: second,
        axis: Number(attributes.flag("transB")),
        others: [first, third],
      };
    case "Gather":
      return [0, -2].includes(attributes.int("axis", 0))
        ? { opType: "DecodingGather", weights: first, axis: 1, others: [second, ""] }
        : undefined;
    default:
      return undefined;
  }
}

const int = (value: number): Attribute<Graph> => ({ kind: "int", value });
const swapsAxes = (node: Node): boolean =>
  operatorName(node) === "Transpose" && node.attributes.ints("perm", [1, 0]).join() === "1,0";

export function keepWeightsSmall(graph: Graph): Graph {
  const initializers = new Map(graph.initializers);
  /** By the name of the decoded matrix, or of its transpose. */
  const decoded = new Map<string, { readonly codes: Codes; readonly isTransposed: boolean }>();
  const stored = new Map<Rows, string[]>();

  function decoding(node: Node, opType: Reader["opType"], others: readonly string[], rows: Rows): Node {
    const arrays = [rows.codes, rows.scales, rows.zeroPoints ?? []].flat();
    const names =
      stored.get(rows) ?? arrays.map((_, at) => derivedName(node.outputs[0] ?? "", `weights ${at}`));
    stored.set(rows, names);
    for (const [at, name] of names.entries()) initializers.set(name, arrays[at] as StoredTensor);
    const { bits, blockSize, length, type } = rows;
    const attributes = new Attributes<Graph>([
      ...(node.opType === "Gemm" ? node.attributes.entries : []),
      ...Object.entries({ bits, blockSize, length }).map(([name, value]) => [name, int(value)] as const),

      ["type", { kind: "text", value: type }],
      ["written", { kind: "text", value: node.opType }],
    ]);
    return { ...node, domain: FUSED_DOMAIN, opType, inputs: [...others, ...names], attributes };
  }

  const nodes = graph.nodes.map((node) => {
    const [input = "", output = ""] = [node.inputs[0], node.outputs[0]];
    const codes = codesOf(node, graph.initializers);
    if (codes && node.opType === "GatherBlockQuantized") {
      const rows = codes.rowsAlong(1);
      return rows ? decoding(node, "DecodingGather", [node.inputs[1] ?? "", ""], rows) : node;
    }
    if (codes) decoded.set(output, { codes, isTransposed: false });
    const before = decoded.get(input);
    if (before && swapsAxes(node)) decoded.set(output, { ...before, isTransposed: !before.isTransposed });

    const reader = node.inputs.some((name) => decoded.has(name)) ? readerOf(node) : undefined;
    const weights = decoded.get(reader?.weights ?? "");
    const rows = reader && weights?.codes.rowsAlong(weights.isTransposed ? 1 - reader.axis : reader.axis);
    return rows ? decoding(node, reader.opType, reader.others, rows) : node;
  });

  // Any other reader of codes that are narrower than a byte gets them as bytes, made at each run.
  const unpacking = [...graph.initializers].flatMap(([name, tensor]): Node[] => {
    if (!isPacked(tensor.type)) return [];
    const [packed, { bits, bytes }] = [derivedName(name, "packed"), packedBytes(tensor)];
    initializers.delete(name);
    initializers.set(packed, bytes);
    const attributes = new Attributes<Graph>([
      ["bits", int(bits)],
      ["shape", { kind: "ints", value: tensor.shape }],
    ]);
    return [
      {
        name,
        domain: FUSED_DOMAIN,
        opType: "UnpackCodes",
        opset: 1,
        inputs: [packed],
        outputs: [name],
        attributes,
      },
    ];
  });
  return { ...graph, nodes: [...unpacking, ...nodes], initializers };
}
