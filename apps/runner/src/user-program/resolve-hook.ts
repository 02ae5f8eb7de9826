// Lends this command's own packages to a program that has no `@samebit/core` beside it.

import type { ResolveHook } from "node:module";

export const resolve: ResolveHook = async (specifier, context, next) => {
  if (!specifier.startsWith("@samebit/")) return next(specifier, context);
  // `next` writes into the context.
  const { parentURL } = context;
  try {
    return await next(specifier, { ...context, parentURL: import.meta.url });
  } catch {
    return next(specifier, { ...context, parentURL });
  }
};
