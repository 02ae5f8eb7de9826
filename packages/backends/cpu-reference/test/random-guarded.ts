// Random kernels as users write them, with core's guards. Indices are of every shape, and often out of range.

import { buildKernel, findUnrolling, guardAccesses, guardLoops, unroll } from "@samebit/kernel/internal";
import { randomWords } from "./engines.js";

const SIZES = [[16], [32], [21], [8, 3], [4, 2, 2], [18, 2]];
const WORKGROUPS = 2;

const EXTREMES = [2 ** 31 - 3, 2 ** 31, 2 ** 32 - 2 ** 16, 2 ** 32 - 17, 2 ** 32 - 5, 2 ** 32 - 1];

/** With `races`, invocations write the memory that others take their indices from, so results are undefined. */
export function randomGuardedKernel(seed, { races = false } = {}) {
  const next = randomWords(seed);
  const pick = (items) => items[next() % items.length];
  const [width, height = 1, depth = 1] = pick(SIZES);
  const count = width * height * depth;
  const axis = pick(["x", "y"]);
  const total = count * WORKGROUPS;
  // A guard reads element 0 in place of one that is out of range, so no invocation owns that.
  let outputs = 1;

  const written = buildKernel({ name: `guarded ${seed}`, workgroupSize: [width, height, depth] }, (k) => {
    const [input, state, out] = [k.input("input", "u32"), k.output("state", "u32"), k.output("out", "u32")];
    const [n, small, huge] = ["n", "small", "huge"].map((name) => k.scalar(name, "u32"));
    const tile = k.shared("tile", "u32", count);
    const me = k.localId.z.mul(height).add(k.localId.y).mul(width).add(k.localId.x);
    const id = k.workgroupId[axis].mul(count).add(me);
    /** Adds to an element that only this invocation touches. */
    const record = (value, at = pick([id, id, id.mul(2), k.u32(total - 1).sub(id), id.xor(1)])) => {
      const place = at.add(2 * total * outputs++);
      out.store(place, next() % 3 ? value : out.load(place).mul(31).add(value));
    };

    function block(level, isTogether, mayBreak, outer) {
      const [same, indices, data, variables] = outer.map((list) => [...list]);
      const uniform = () =>
        next() % 2 ? k.u32(pick([0, 1, 2, 3, 5, 16, 32, 2 ** 31, 2 ** 32 - 1])) : pick(same);
      const index = () => pick(next() % 8 ? indices : data);
      const value = () => pick([pick(data), pick(data), index(), uniform(), pick(variables).get()]);
      const condition = () =>
        pick([
          () => index().lt(uniform()),
          () => index().lt(n).and(index().ge(small)),
          () => index().bitcast("i32").gt(3),
          () => k.localId.x.lt(pick([k.u32(1), k.u32(8), k.u32(11), small])),
          () => k.localId.x.eq(0),
          () =>
            value()
              .and(pick([1, 2, 7]))
              .eq(0),
          () => value().and(15).ne(0),
          () => pick(same).and(1).eq(0),
        ])();
      const nest = (together, breaks, more = [[], []]) =>
        block(level + 1, together, breaks, [
          [...same, ...more[0]],
          [...indices, ...more[1]],
          data,
          variables,
        ]);

      const statements = [
        () => indices.push(index()[pick(["add", "add", "sub", "mul", "min", "max"])](uniform())),
        () => indices.push(index()[pick(["div", "rem", "and", "shr", "shl"])](uniform())),
        () => indices.push(index().add(pick(same).mul(uniform()))),
        () => indices.push(index()[pick(["add", "sub"])](index())),
        () => indices.push(condition().select(index(), pick([index, uniform])())),
        () => indices.push(pick(variables).get()),
        () => same.push(input.load(uniform()).and(7)),
        () => data.push(pick([input, state]).load(index())),
        () => data.push(input.load(index().add(next() % 3)).add(value())),
        () =>
          data.push(
            value()
              .mul(0x9e3779b1)
              .xor(value())
              .shr(pick([3, 26])),
          ),
        () =>
          data.push(
            value()
              .cast(pick(["f32", "f64"]))
              .fma(0.75, 1)
              .cast("u32"),
          ),
        () => variables.push(k.variable(pick([index, uniform, value])())),
        () => pick(variables).set(pick([index, uniform, value])()),
        () => {
          const variable = pick(variables);
          variable.set(variable.get().add(pick([uniform, value])()));
        },
        () => record(value()),
        () => data.push(out.atomic("add", id.add(2 * total * outputs++), value())),
        () => {
          // Defined only where the branch is taken.
          const divisor = value().and(3);
          k.if(divisor.ne(0), () => record(value().apply("quotient", [divisor])));
        },
      ];
      const racing = [
        () => indices.push(pick([state, tile]).load(pick([index, uniform])())),
        () => indices.push(state.load(uniform()).add(index())),
        () => indices.push(state.atomic("add", index(), 1)),
        () => pick([state, tile]).store(index(), pick([index, value])()),
      ];
      const nesting = [
        () =>
          k.if(
            condition(),
            () => nest(false, mayBreak),
            next() % 2 ? () => nest(false, mayBreak) : undefined,
          ),
        () => k.if(id.lt(n), () => nest(false, mayBreak)),
        () => {
          const [slot, shift] = [2 * total * outputs++, next() % 4 === 0 ? total : 0];
          const arm = (more) => () => out.store(id.add(slot + more), input.load(index()).add(value()));
          k.if(condition(), arm(0), pick([arm(shift), () => k.if(condition(), arm(0), arm(shift))]));
        },
        () =>
          k.for({ start: next() % 3, end: pick([k.u32(4), small]), step: 1 + (next() % 2) }, (trip) => {
            const together = isTogether && next() % 2 === 0;
            nest(together, !together && next() % 2 === 0, [
              [trip],
              [trip.add(id), id.sub(trip), trip.mul(n).add(id)],
            ]);
          }),
        () =>
          k.for({ start: id, end: n.mul(2), step: pick([total, n]) }, (at) => nest(false, true, [[], [at]])),
        () =>
          k.for({ start: huge.sub(pick([3, small, me.and(3)])), end: huge, step: pick([1, 2, huge]) }, (at) =>
            nest(false, next() % 2 === 0, [[], [at, at.add(id), at.sub(huge).add(id)]]),
          ),
        () => k.for({ start: value().and(1), end: value().and(3) }, (at) => nest(false, true, [[], [at]])),
      ];
      const exchange = () => {
        tile.store(me, value());
        k.barrier();
        const reader = k.variable(k.u32(0));
        k.if(condition(), () => reader.set(tile.load(pick([me.add(1), index(), k.localId.y]))));
        k.barrier();
        data.push(reader.get());
      };
      const leave = () =>
        k.if(condition(), () => {
          if (next() % 2) pick(variables).set(value());
          k.break();
        });

      for (let left = (level === 0 ? 8 : 3) + (next() % 5); left > 0; left--) {
        const roll = next() % 16;
        if (roll < 3 && level < 3) pick(nesting)();
        else if (roll === 3 && isTogether) exchange();
        else if (roll > 11 && races) pick(racing)();
        else if (roll < 6 && mayBreak) leave();
        else pick(statements)();
      }
      for (const variable of variables.slice(outer[3].length)) if (next() % 2) record(variable.get());
      pick([record, (last) => pick(variables).set(last)])(data.at(-1).add(indices.at(-1)));
    }

    const variables = [k.variable(id), k.variable(small)];
    if (races) {
      tile.store(me, id);
      k.barrier();
    }
    block(0, true, false, [[n, small, huge], [id, id, me, k.localId.x], [input.load(id)], variables]);
    for (const variable of variables) record(variable.get());
  });

  const offsets = next() % 3 === 0;
  const kernel = guardAccesses(guardLoops(next() % 2 ? unroll(written, findUnrolling(written)) : written), {
    offsets,
  });
  const offset = offsets ? 3 : 0;
  const lengths = [
    pick([0, 2, total - 5, total, 4 * total, 4 * total]),
    pick([0, 1, 2 * total, 2 * total]),
    2 * total * outputs - pick([0, total + 7]),
  ];
  const arrays = lengths.map((length) =>
    Uint32Array.from({ length: Math.max(1, length + offset) }, () => next() >>> pick([0, 26])),
  );
  const scalars = [
    pick([total, total - 9, 17]),
    next() % 6,
    pick(EXTREMES),
    ...lengths.flatMap((length) => (offsets ? [length, offset] : length)),
  ];
  return [kernel, { arrays, scalars, grid: axis === "x" ? [WORKGROUPS, 1, 1] : [1, WORKGROUPS, 1] }];
}
