// Finds the user's line in a stack trace.

/** This package's `src` or `dist`, as it appears in stack frames, with or without a `file:` scheme. */
const OWN_FOLDER = /[^\s(]*(?=[\\/]builder[\\/]caller-site)/.exec(new Error().stack ?? "")?.[0];

/** The `file:line:column` of the nearest caller outside this package. A bundle hides the difference. */
export function callerSite({ stack }: Error = new Error()): string | undefined {
  if (!OWN_FOLDER) return undefined;
  for (const frame of (stack ?? "").split("\n").slice(1)) {
    const site = /(?:\(|at |@)([^()]+:\d+:\d+)\)?$/.exec(frame)?.[1];
    if (site !== undefined && !site.includes(OWN_FOLDER)) return site;
  }
  return undefined;
}
