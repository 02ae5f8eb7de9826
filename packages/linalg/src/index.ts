export * from "./spectral/index.js";
