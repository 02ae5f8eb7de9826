import { registerBackend } from "#registry";
import * as session from "./session.js";
import type { SamebitOptions, SamebitSessionOptions } from "./session.js";

export type { SamebitOptions, SamebitSessionOptions };

/** The `session_options` that put a pipeline or a model of Transformers.js on Samebit. Others stay where they are. */
export function samebit(options?: SamebitOptions): SamebitSessionOptions {
  // Below zero, it is used only where it is named.
  registerBackend(session.BACKEND_NAME, session.backend, -1);
  return session.samebit(options);
}
