import type { GoldenCase } from "./case.js";

export const axisCases: readonly GoldenCase[] = [];
