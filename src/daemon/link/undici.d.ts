// undici has types only for its main module.
declare module "undici/lib/dispatcher/pool.js" {
  export { Pool as default } from "undici";
}
