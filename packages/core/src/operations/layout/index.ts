export { concat, writeRows, type WriteRowsOptions } from "./assembly.js";
export { gather, type GatherOptions } from "./gather.js";
export { slice, type SliceRange } from "./slice.js";
export { tril, triu } from "./triangle.js";
export { broadcastTo, reshape, transpose } from "./views.js";
