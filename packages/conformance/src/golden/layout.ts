import type { GoldenCase } from "./case.js";

export const layoutCases: readonly GoldenCase[] = [];
