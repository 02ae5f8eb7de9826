export { attention, type AttentionOptions } from "./attention.js";
export { rotary, type RotaryOptions } from "./rotary.js";
