export { arange, eye, full, randomNormal, randomUniform, zeros } from "./creation.js";
export type { CreationOptions, RandomOptions } from "./creation.js";
