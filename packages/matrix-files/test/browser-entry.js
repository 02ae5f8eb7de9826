// By its name, so that the bundler follows the export conditions.
export * from "@samebit/matrix-files";
