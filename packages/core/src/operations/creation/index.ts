export { arange, eye, full, ones, zeros, type CreationOptions } from "./creation.js";
export { linspace, type LinspaceOptions } from "./linspace.js";
export { randomInteger, randomNormal, randomUniform } from "./random.js";
export type { Random, RandomIntegerOptions, RandomOptions } from "./random.js";
export { deriveSeed, type DeriveSeed, type Seed, type SeedLabel, type SeedOptions } from "./seeds.js";
export { randomCategorical, randomPermutation, type CategoricalOptions } from "./sampling.js";
