import { registerBackend } from "onnxruntime-common";
import { backend, BACKEND_NAME } from "./session.js";

// The lowest priority at which a session that names no provider can still get it.
registerBackend(BACKEND_NAME, backend, 0);

export { InferenceSession, Tensor } from "onnxruntime-common";
export { backend, samebit, type SamebitOptions, type SamebitSessionOptions } from "./session.js";
