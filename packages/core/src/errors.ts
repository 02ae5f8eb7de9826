export type SamebitErrorCode =
  /** A shape, type or option is wrong. */
  | "invalid-argument"
  /** An index in a tensor lies outside its axis. Only the device sees it, so reading the result reports it. */
  | "out-of-range"
  /** A tensor was used after it was disposed. */
  | "disposed"
  /** No device matches, or none could be opened. */
  | "no-device"
  /** This device lacks what the call needs, such as f64. */
  | "unsupported"
  /** The runtime was used after `close`. */
  | "closed";

/** A call was refused, and one that throws it changes nothing. A device's own failures are `DeviceError`s. */
export class SamebitError extends Error {
  override readonly name = "SamebitError";
  readonly code: SamebitErrorCode;

  constructor(code: SamebitErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function invalid(operation: string, problem: string): SamebitError {
  return new SamebitError("invalid-argument", `${operation}: ${problem}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
