// The bundle that Transformers.js imports. It has a copy of `onnxruntime-common` inside it.

export { registerBackend } from "onnxruntime-web/webgpu";
