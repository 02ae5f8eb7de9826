/** Each definition of a kernel is compiled on its own, so one is made for each set of arguments, at its first use. */
export function cached<A extends unknown[], K>(define: (...given: A) => K): (...given: A) => K {
  const kernels = new Map<string, K>();
  return (...given) => {
    const key = JSON.stringify(given);
    const kernel = kernels.get(key) ?? define(...given);
    kernels.set(key, kernel);
    return kernel;
  };
}
