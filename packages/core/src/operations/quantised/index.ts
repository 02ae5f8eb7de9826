export { dequantize, type DequantizeOptions } from "./dequantize.js";
export type { QuantizationOptions, ScaleDType } from "./format.js";
export { quantizedMatmul, type QuantizedMatmulOptions } from "./product.js";
