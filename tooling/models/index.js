export { modelFolder, modelPath, modelsAvailable } from "./files.js";
export * from "./inputs.js";
export { SENTENCES } from "./sentences.js";
export { serveHub } from "./hub.js";
