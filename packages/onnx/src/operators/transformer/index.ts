import type { Operators } from "../operator.js";
import { attention } from "./attention.js";
import { gatherBlockQuantized, matMulNBits } from "./block-quantised.js";
import { fused } from "./fused.js";
import { groupQueryAttention } from "./group-query-attention.js";
import { linearAttention } from "./linear-attention.js";
import { multiHeadAttention, projectingAttention } from "./multi-head-attention.js";
import { norms } from "./norms.js";
import { microsoftRotaryEmbedding, rotaryEmbedding } from "./rotary.js";

export const transformer: Operators = {
  ...fused,
  ...norms,
  Attention: attention,
  LinearAttention: linearAttention,
  RotaryEmbedding: rotaryEmbedding,
  "com.microsoft.Attention": projectingAttention,
  "com.microsoft.MultiHeadAttention": multiHeadAttention,
  "com.microsoft.GroupQueryAttention": groupQueryAttention,
  "com.microsoft.RotaryEmbedding": microsoftRotaryEmbedding,
  "com.microsoft.MatMulNBits": matMulNBits,
  "com.microsoft.GatherBlockQuantized": gatherBlockQuantized,
};
