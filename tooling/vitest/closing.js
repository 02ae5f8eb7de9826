// Where test files share a process, a helper module is loaded once, so a hook of its own would serve one file only.

const opened = [];

/** Gives back the runtime or device, and closes it when the current test file ends. */
export function closedAfterFile(resource) {
  opened.push(resource);
  return resource;
}

export const closeAll = () => Promise.all(opened.splice(0).map((resource) => resource.close()));
