// Where in the program a call was made.

/** An error whose stack starts at the caller of `callee`, in engines that can leave frames out. */
export function originOf(callee: (...given: never[]) => unknown): Error {
  const origin = new Error();
  (Error as Partial<ErrorConstructor>).captureStackTrace?.(origin, callee);
  return origin;
}

export function framesOf({ stack = "" }: Error): string[] {
  return stack.split("\n").filter((line) => /:\d+:\d+\)?$/.test(line));
}

/** `file:line:column`. */
export function lineOf(origin: Error): string | undefined {
  const [frame = ""] = framesOf(origin);
  return (/^[^(]*\((.*)\)$/.exec(frame) ?? /(?:at |@)(.*)$/.exec(frame))?.[1];
}
