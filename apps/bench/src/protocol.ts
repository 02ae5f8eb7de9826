// Each contender is a process of its own. It reads one JSON request a line from stdin, and answers on
// descriptor 3, because drivers print on stdout. `python/peer.py` speaks this too.

export type DataType = "f32" | "f16" | "i8";

export interface Product {
  readonly kind: "product";
  readonly m: number;
  readonly n: number;
  readonly k: number;
  readonly dtype?: DataType;
  readonly transposeA?: boolean;
  readonly transposeB?: boolean;
  /**
   * `read` waits for each result on the host; `queue` times the host's part alone. `new-b` writes to B before each
   * run, and `new-operands` to both, so that nothing derived from them is kept.
   */
  readonly mode?: "read" | "queue" | "new-b" | "new-operands";
  /** Both operands are multiplied by 2 to this power. Only Samebit takes it. */
  readonly exponent?: number;
}

export type Task =
  | Product
  | { readonly kind: "softmax" | "copy"; readonly m: number; readonly n: number }
  /** The best ten of `m` rows of length `k`, for one query. */
  | { readonly kind: "search"; readonly m: number; readonly k: number }
  /** Programs that only Samebit runs. `m` is the count of tokens or of elements. */
  | { readonly kind: "transformer" | "chain" | "filter" | "half-sum"; readonly m: number };

export type DeviceKind = "gpu" | "cpu" | "any";

export interface Setup {
  readonly library: "samebit" | "tfjs" | "jax" | "onnxruntime" | "clblast" | "openblas" | "cublas";
  readonly backend?: string;
  /** The kind of device to choose among a backend's. */
  readonly device?: DeviceKind;
  readonly grants?: readonly string[];
  readonly matrixUnits?: boolean;
  readonly subnormals?: "device";
  readonly environment?: Readonly<Record<string, string>>;
}

export interface Opened {
  /** Its version and device. */
  readonly about: string;
  readonly software?: boolean;
}

export interface Prepared {
  /** Places in the first result, with their values. */
  readonly samples: readonly (readonly [number, number])[];
  /** The first run, compiling included. */
  readonly coldMs: number;
  readonly variant?: string | undefined;
}

export interface Exchanges {
  open: [Setup, Opened];
  /** Makes the operands, and runs once. */
  prepare: [{ readonly task: Task; readonly places: readonly number[] }, Prepared];
  /** Milliseconds a run, over this many runs. */
  time: [number, number];
  /** The most bytes that the task has had resident, beyond those of the process before it. */
  peak: [null, number];
  release: [null, null];
}
