// The types that kernels compute in, and the types that arrays store.

export type FloatType = "f64" | "f32";
export type IntegerType = "i32" | "u32";
export type ScalarType = FloatType | IntegerType | "bool";

/** The types that only arrays hold. They are widened on load and narrowed on store. */
export type NarrowType = "f16" | "bf16" | "i8" | "u8" | "bool";
export type ElementType = FloatType | IntegerType | NarrowType;

/** Every device has 1, 2 and 4 lanes; `maxVectorLanes` says whether it has more. */
export type Lanes = 1 | 2 | 4 | 8 | 16 | 32;
export const LANE_COUNTS: readonly Lanes[] = [1, 2, 4, 8, 16, 32];

export interface ValueType {
  readonly scalar: ScalarType;
  readonly lanes: Lanes;
}

export type Size3 = readonly [x: number, y: number, z: number];

export const elementBytes: Readonly<Record<ElementType, number>> = {
  f64: 8,
  f32: 4,
  f16: 2,
  bf16: 2,
  i32: 4,
  u32: 4,
  i8: 1,
  u8: 1,
  bool: 1,
};

const computeTypes = {
  f64: "f64",
  f32: "f32",
  f16: "f32",
  bf16: "f32",
  i32: "i32",
  u32: "u32",
  i8: "i32",
  u8: "u32",
  bool: "bool",
} as const;

export type ComputeType<E extends ElementType> = (typeof computeTypes)[E];

/** The type that an element has once it is widened. */
export function computeType<E extends ElementType>(element: E): ComputeType<E> {
  return computeTypes[element];
}

export function isFloat(type: ElementType): type is FloatType {
  return type === "f32" || type === "f64";
}

export function isInteger(type: ElementType): type is IntegerType {
  return type === "i32" || type === "u32";
}

export function isNarrow(element: ElementType): element is NarrowType {
  return elementBytes[element] < 4;
}

/** What a `load` gives and a `store` takes: a narrow element travels as its bits, in the low end of a u32. */
export function carrierType(element: ElementType): ScalarType {
  return isNarrow(element) ? "u32" : element;
}

export function typeName({ scalar, lanes }: ValueType): string {
  return lanes === 1 ? scalar : `${scalar}x${lanes}`;
}
