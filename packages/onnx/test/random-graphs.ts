// Seeded graphs of shape arithmetic, branches and loops. Every value is a small integer, so any engine is exact.

import { graph, host, model, node } from "./build.js";

const KINDS = {
  floats: { type: "f32", shape: [-1] },
  integers: { type: "i64", shape: [-1] },
  count: { type: "i64", shape: [] },
  flag: { type: "bool", shape: [] },
};

const CONSTANTS = {
  axis: host("i64", [1], [0]),
  back: host("i64", [1], [-1]),
  first: host("i64", [1], [-(2n ** 63n)]),
  last: host("i64", [1], [2n ** 63n - 1n]),
  twelve: host("i64", [1], [12]),
  one: host("i64", [], [1]),
  zero: host("i64", [], [0]),
  five: host("i64", [], [5]),
  seven: host("f32", [], [7]),
  table: host(
    "f32",
    [80],
    Array.from({ length: 80 }, (_, at) => (at * at) % 11),
  ),
};

const INPUTS = { x: "floats", y: "floats", ids: "integers", n: "count", on: "flag" };

/** Gives integers below a bound. */
export function generator(seed) {
  let state = seed;
  return (bound) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % bound;
}

export function randomInputs(below) {
  const list = (type) => {
    const length = below(6) + 1;
    return host(
      type,
      [length],
      Array.from({ length }, () => below(7)),
    );
  };
  const [n, on] = [host("i64", [], [below(4)]), host("bool", [], [below(2)])];
  return { x: list("f32"), y: list("f32"), ids: list("i64"), n, on };
}

export function randomModel(below, nodeCount) {
  let nameCount = 0;
  const fresh = () => `v${nameCount++}`;
  const anyOf = (list) => list[below(list.length)];
  const anyKind = () => anyOf(Object.keys(KINDS));
  const declared = (values) => Object.fromEntries(values.map(([name, kind]) => [name, KINDS[kind]]));

  /** `outer` lists the values in reach, each as `[name, kind]`. */
  function body(outer, count, depth) {
    const [values, nodes] = [[...outer], []];
    const pick = (kind) => anyOf(values.filter((value) => value[1] === kind).slice(below(2) ? -3 : 0))[0];
    function op(operator, inputs, attributes) {
      nodes.push(node(operator, inputs, fresh(), attributes));
      return nodes.at(-1).output[0];
    }
    const give = (kinds) => kinds.map((kind) => [op("Identity", [pick(kind)]), kind]);
    const listed = (scalar) => op("Unsqueeze", [scalar, "axis"]);
    const total = (list) => op("ReduceSum", [list], { keepdims: 0 });
    const small = (integer) => op("Mod", [integer, "five"]);
    const bounded = (floats) => op("Mod", [floats, "seven"], { fmod: 1 });
    const ofLists = (kind) => [
      () => op("Slice", [op("Concat", [pick(kind), pick(kind)], { axis: 0 }), "axis", "twelve"]),
      () => op("Slice", [pick(kind), listed(pick("count")), "last"]),
      () =>
        op("Slice", [op("Concat", [pick(kind), pick(kind)], { axis: 0 }), "back", "first", "axis", "back"]),
      () => op("Where", [pick("flag"), ...((list) => [list, op("Neg", [list])])(pick(kind))]),
    ];
    const makers = {
      floats: [
        ...ofLists("floats"),
        () => bounded(op("Add", [pick("floats"), total(pick("floats"))])),
        () => bounded(op("Mul", [pick("floats"), op("Cast", [pick("count")], { to: 1 })])),
        () => op("Gather", ["table", pick("integers")]),
        () => op("Expand", [bounded(total(pick("floats"))), op("Shape", [pick("integers")])]),
        () => op("ConstantOfShape", [listed(pick("count"))], { value: host("f32", [1], [below(5)]) }),
      ],
      integers: [
        ...ofLists("integers"),
        () => op("Shape", [pick("floats")]),
        () => op("Range", ["zero", pick("count"), "one"]),
        () => op("Cast", [pick("floats")], { to: 7 }),
        () => small(op("Mul", [pick("integers"), pick("count")])),
        () => op("Reshape", [op("NonZero", [pick("floats")]), "back"]),
      ],
      count: [
        () => small(op("Size", [pick(anyOf(["floats", "integers"]))])),
        () => small(total(pick("integers"))),
        () => small(op(anyOf(["Add", "Sub", "Mul", "Max"]), [pick("count"), pick("count")])),
        () => op("Cast", [pick("flag")], { to: 7 }),
      ],
      flag: [
        () => op(anyOf(["Less", "Equal"]), [pick("count"), pick("count")]),
        () => op("Greater", [total(pick("floats")), "seven"]),
        () => op("Xor", [pick("flag"), pick("flag")]),
      ],
    };

    function branch(kinds) {
      const side = () => {
        const inner = body(values, below(4), depth + 1);
        return graph({ outputs: declared(inner.give(kinds)), nodes: inner.nodes });
      };
      return ["If", [pick("flag")], { then_branch: side(), else_branch: side() }];
    }

    function loop(kinds) {
      const inputs = ["count", "flag", ...kinds].map((kind) => [fresh(), kind]);
      const inner = body([...values, ...inputs], below(5), depth + 1);
      const outputs = declared([...(below(2) ? inner.give(["flag"]) : [inputs[1]]), ...inner.give(kinds)]);
      const turn = graph({ inputs: declared(inputs), outputs, nodes: inner.nodes });
      return ["Loop", ["count", "flag", ...kinds].map(pick), { body: turn }];
    }

    for (let made = 0; made < count; made++) {
      if (depth > 2 || below(5) > 0) {
        const kind = anyKind();
        values.push([anyOf(makers[kind])(), kind]);
        continue;
      }
      const results = [anyKind(), anyKind()].map((kind) => [fresh(), kind]);
      const [operator, inputs, attributes] = anyOf([branch, loop])(results.map(([, kind]) => kind));
      nodes.push(
        node(
          operator,
          inputs,
          results.map(([name]) => name),
          attributes,
        ),
      );
      values.push(...results);
    }
    return { nodes, give };
  }

  const inputs = Object.entries(INPUTS);
  const { nodes, give } = body([["one", "count"], ...inputs], nodeCount, 0);
  const outputs = declared(give([...Object.keys(KINDS), "floats", "integers"]));
  return model({ inputs: declared(inputs), initializers: CONSTANTS, nodes, outputs });
}
