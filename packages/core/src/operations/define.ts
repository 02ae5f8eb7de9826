// An operation is defined once, with one of the two functions here. The checks of its arguments, its place in
// workloads, its log lines and its row in the reference all come from that definition.

import type { Attributes, CallSite, Primitive } from "../graph/graph.js";
import { invalid } from "../errors.js";
import type { DType } from "../memory/host-data.js";
import { isRuntime, type Runtime, type Tensor } from "../tensor/tensor.js";
import { Call, type CallOptions, type Inferred } from "./call.js";
import { checkOptions, checkValue, type Fields } from "./parameters.js";

/** What a program, or a tool that makes calls for one, needs to know of an operation. */
export interface Signature {
  readonly name: string;
  /** Its row in the reference. */
  readonly summary: string;
  /** The types that it computes on. */
  readonly types: readonly DType[];
  /** It takes the runtime before its parameters, since none of them is a tensor. */
  readonly takesRuntime?: boolean | undefined;
  /** In order. An object of options follows them. */
  readonly parameters: Fields;
  /** Every operation also takes `grants`. */
  readonly options?: Fields | undefined;
  /** Where it gives several tensors: their keys in the object that it returns. */
  readonly results?: readonly string[] | undefined;
  /** It writes into its first argument, and returns nothing. */
  readonly writesInPlace?: boolean | undefined;
}

/** An operation that the scheduler knows how to run. */
export interface PrimitiveDefinition<A extends Attributes> extends Signature, Primitive<A> {
  /** Its rule for shapes and types. It takes the parameters, which have their kinds, and then the options. */
  infer(call: Call, ...given: never[]): Inferred<A>;
}

/** An operation that is made of others. They run under its name and grants, and their tensors are disposed. */
export interface CompositeDefinition extends Signature {
  /** It takes the parameters and then the options. The first tensor has one of the `types`. */
  compute(...given: never[]): Tensor | Readonly<Record<string, Tensor>>;
}

/** It fits any signature, so each export declares its own. */
export type Operation = (...given: unknown[]) => never;

export interface Entry {
  readonly signature: Signature;
  readonly isComposite: boolean;
  /** Makes the call. With no runtime, the tensors must have none either. */
  invoke(runtime: Runtime | undefined, given: readonly unknown[]): Tensor[];
}

const entries = new WeakMap<object, Entry>();

export function entryOf(exported: unknown): Entry | undefined {
  return typeof exported === "function" ? entries.get(exported) : undefined;
}

/** The composite operation whose body is running, and the tensors that this has made. */
let composite: { readonly site: CallSite; readonly made: Tensor[] } | undefined;

type Body = (call: Call, given: readonly never[]) => { results: Tensor[]; indices?: Inferred["indices"] };

function define(signature: Signature, body: Body): Operation {
  const { name, takesRuntime, results: keys } = signature;
  const parameters = Object.entries(signature.parameters);
  const optionKinds: Fields = { ...signature.options, grants: "unchecked" };

  function invoke(runtime: Runtime | undefined, given: readonly unknown[]): Tensor[] {
    const tensors: Tensor[] = [];
    const positional = parameters.map(([parameter, kind], at) => {
      checkValue(name, parameter, kind, given[at], tensors);
      return given[at];
    });
    const options = given[parameters.length] as CallOptions | undefined;
    checkOptions(name, options, optionKinds, tensors);
    if (!takesRuntime && tensors.length === 0) throw invalid(name, "it needs at least one tensor");

    const outer = composite;
    const call = new Call({
      name,
      tensors,
      runtime,
      grants: options?.grants,
      callee: operation,
      site: outer?.site,
    });
    const { results, indices } = body(call, [...positional, options ?? {}] as never[]);
    if (outer) outer.made.push(...results);
    else call.announce(positional, options, results, indices);
    return results;
  }

  function operation(...given: unknown[]): never {
    const runtime = takesRuntime ? given.shift() : undefined;
    if (takesRuntime && !isRuntime(runtime)) throw invalid(name, "the first argument must be the runtime");
    const results = invoke(runtime as Runtime | undefined, given);
    return (keys ? Object.fromEntries(keys.map((key, at) => [key, results[at]])) : results[0]) as never;
  }

  entries.set(operation, { signature, isComposite: "compute" in signature, invoke });
  return Object.defineProperty(operation, "name", { value: name });
}

export function definePrimitive<A extends Attributes>(definition: PrimitiveDefinition<A>): Operation {
  return define(definition, (call, given) => {
    const inferred = definition.infer(call, ...given);
    return { results: call.record(definition, inferred), indices: inferred.indices };
  });
}

export function defineComposite(definition: CompositeDefinition): Operation {
  return define(definition, (call, given) => {
    const [first] = call.tensors;
    if (first) call.checkType(first.dtype, definition.types);
    const outer = composite;
    const made: Tensor[] = [];
    let results: Tensor[] = [];
    composite = { site: call.site, made };
    try {
      const computed = definition.compute(...given);
      results = definition.results?.flatMap((key) => (computed as Record<string, Tensor>)[key] ?? []) ?? [
        computed as Tensor,
      ];
      return { results };
    } finally {
      composite = outer;
      for (const tensor of made) if (!results.includes(tensor)) tensor.dispose();
    }
  });
}
