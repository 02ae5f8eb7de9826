// The compiler's JavaScript API, which the version that builds the packages does not have.

export { default } from "typescript";
