export { eigh, eigvalsh, type EighOptions, type EighResult } from "./eigh.js";
export { lstsq, pinv, type RankOptions } from "./least-squares.js";
export { svd, svdvals, type SvdResult } from "./svd.js";
