// How a command ends. A failure that was foreseen is one message; only a bug shows a stack.

export const exitCodes = {
  ok: 0,
  /** A wrong option, file or workload. */
  mistake: 1,
  /** Two devices, or a device and a manifest, gave different bits. */
  mismatch: 2,
  /** A driver failed, crashed or hung. */
  crash: 3,
  /** A device that was needed is absent, or lacks a feature. */
  missing: 4,
  bug: 70,
} as const;

export type Ending = keyof typeof exitCodes;

export class Failure extends Error {
  override readonly name = "Failure";
  readonly kind: Ending;

  constructor(message: string, kind: Ending = "mistake") {
    super(message);
    this.kind = kind;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Errors are told apart by name, so that `--help` need not load the packages that define them. */
function kindOf(error: Error & { readonly code?: unknown }): Ending | undefined {
  if (error instanceof Failure) return error.kind;
  switch (error.name) {
    case "SamebitError":
      return error.code === "no-device" || error.code === "unsupported" ? "missing" : "mistake";
    case "OnnxError":
      return error.code === "unsupported" ? "missing" : "mistake";
    case "GateError":
      return "grant" in error && error.grant === undefined ? "missing" : "mistake";
    case "DeviceError":
      return "crash";
    case "BundleError":
    case "EnvironmentError":
    case "LinalgError":
    case "MatrixFileError":
      return "mistake";
    default:
      return undefined;
  }
}

/** `undefined` means a bug. */
export function describeFailure(error: unknown): { kind: Ending; message: string } | undefined {
  const kind = error instanceof Error ? kindOf(error) : undefined;
  return kind && { kind, message: messageOf(error) };
}

/** Different bits are the worst news, and a missing device the least. */
export function worstEnding(endings: readonly Ending[]): Ending {
  return (
    (["mismatch", "bug", "crash", "mistake", "missing"] as const).find((one) => endings.includes(one)) ?? "ok"
  );
}
