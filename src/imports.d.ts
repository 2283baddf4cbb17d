/** A file bundled into a string of JavaScript, with its exports on a local `var exported`. */
declare module "*?source" {
  const source: string;
  export default source;
}

declare module "*/catalog.ts?static" {
  export const CATALOG: typeof import("./protocol/catalog.ts").CATALOG;
  export const CATALOG_WITH_UNIONS: typeof import("./protocol/catalog.ts").CATALOG_WITH_UNIONS;
  export const ARGUMENT_NOTES: typeof import("./protocol/catalog.ts").ARGUMENT_NOTES;
}
