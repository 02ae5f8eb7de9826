import type { Graph, Node } from "../format/graph.js";
import type { Operator } from "../operators/operator.js";
import { writtenAttention } from "./attention.js";
import { oneHotProduct } from "./one-hot.js";
import { paddedConv } from "./padded-conv.js";
import { FUSED_DOMAIN, fusePatterns } from "./patterns.js";
import { rescaledProduct } from "./rescale.js";

const PATTERNS = [writtenAttention, oneHotProduct, paddedConv, rescaledProduct];

export const fuse = (graph: Pick<Graph, "nodes" | "initializers">, outputs: readonly string[]): Node[] =>
  fusePatterns(PATTERNS, graph, outputs);

export const fusedOperatorOf = ({ domain, opType }: Node): Operator | undefined =>
  domain === FUSED_DOMAIN ? PATTERNS.find((pattern) => pattern.opType === opType)?.operator : undefined;
