import type { GoldenCase } from "./case.js";

export const attentionCases: readonly GoldenCase[] = [];
