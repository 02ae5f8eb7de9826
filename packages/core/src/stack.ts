// Where in the program a call was made.

export type Origin = Pick<Error, "stack">;

/** Its stack starts at the caller of `callee`, in engines that can leave frames out. */
export function originOf(callee: (...given: never[]) => unknown): Origin {
  if (!(Error as Partial<ErrorConstructor>).captureStackTrace) return new Error();
  // An error would take a stack of its own first, and stacks are much of a trace's time.
  const origin = {};
  Error.captureStackTrace(origin, callee);
  return origin;
}

export function framesOf({ stack = "" }: Origin): string[] {
  return stack.split("\n").filter((line) => /:\d+:\d+\)?$/.test(line));
}

/** `file:line:column`. */
export function lineOf(origin: Origin): string | undefined {
  const [frame = ""] = framesOf(origin);
  return (/^[^(]*\((.*)\)$/.exec(frame) ?? /(?:at |@)(.*)$/.exec(frame))?.[1];
}
