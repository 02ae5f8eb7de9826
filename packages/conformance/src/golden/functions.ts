import type { GoldenCase } from "./case.js";

export const functionsCases: readonly GoldenCase[] = [];
