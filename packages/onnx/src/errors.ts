export type OnnxErrorCode =
  /** The file or its external data cannot be had. */
  | "unreadable"
  /** It is not a valid ONNX model. */
  | "damaged"
  /** It is past a stated limit. */
  | "too-large"
  /** It needs an operator, a type or a value that Samebit lacks. */
  | "unsupported"
  /** An input is missing or unknown, or does not suit the model. */
  | "invalid-input"
  /** The model was used after `dispose`. */
  | "disposed";

/** A model or its inputs were refused. A device's own failures are `DeviceError`s. */
export class OnnxError extends Error {
  override readonly name = "OnnxError";
  readonly code: OnnxErrorCode;

  constructor(code: OnnxErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export const damaged = (problem: string): OnnxError => new OnnxError("damaged", problem);
export const unsupported = (problem: string): OnnxError => new OnnxError("unsupported", problem);
export const invalidInput = (problem: string): OnnxError => new OnnxError("invalid-input", problem);

/** Names come from the file, so they are escaped. */
export const quoted = (name: string): string => JSON.stringify(name);
