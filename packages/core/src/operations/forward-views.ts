// Only elementwise work reads memory backwards. Any other operation is given a copy of such a view.

import { denseView, runsBackwards, type View } from "@samebit/generators";
import { broadcastView } from "../tensor/layout.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Call } from "./call.js";

/** The view without its repeats, so that copying a broadcast one stays cheap. */
function distinct(view: View): View {
  return { ...view, shape: view.shape.map((length, axis) => (view.strides[axis] === 0 ? 1 : length)) };
}

/** The view that `withForwardViews` gives in place of this one. */
export function forwardView(view: View): View {
  return runsBackwards(view) ? broadcastView(denseView(view.type, distinct(view).shape), view.shape) : view;
}

/** Calls `queue` with a function that gives a tensor's values under its `forwardView`. */
export function withForwardViews<R>(call: Call, queue: (forward: (tensor: Tensor) => Tensor) => R): R {
  const temporaries: Tensor[] = [];
  function temporary(tensor: Tensor): Tensor {
    temporaries.push(tensor);
    return tensor;
  }
  try {
    return queue((tensor) => {
      if (!runsBackwards(tensor.view)) return tensor;
      const copy = temporary(call.copy(temporary(call.alias(tensor, distinct(tensor.view)))));
      return temporary(call.alias(copy, forwardView(tensor.view)));
    });
  } finally {
    for (const tensor of temporaries) tensor.dispose();
  }
}
