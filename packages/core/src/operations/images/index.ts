export { convTranspose, type ConvTransposeOptions } from "./conv-transpose.js";
export { conv, type ConvDType, type ConvOptions, type Convolve } from "./conv.js";
export { averagePool, maxPool, type AveragePoolOptions, type PoolOptions } from "./pool.js";
export { resize, type ResizeOptions } from "./resize.js";
export type { ImagePadding, PerAxis, SlideOptions } from "./slides.js";
