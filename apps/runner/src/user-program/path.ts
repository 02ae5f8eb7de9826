/** Any other file is a workload. Whether TypeScript loads is up to Node. */
export const isProgram = (path: string | undefined): path is `${string}s` =>
  /\.[cm]?[jt]s$/i.test(path ?? "");
