export { attentionObstacle, planAttention } from "./plan.js";
export type { AttentionRequest, Causality } from "./problem.js";
