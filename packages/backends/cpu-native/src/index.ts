export type { CompiledKernel } from "./compiled-kernel.js";
