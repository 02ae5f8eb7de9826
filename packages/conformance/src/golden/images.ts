import type { GoldenCase } from "./case.js";

export const imagesCases: readonly GoldenCase[] = [];
