/** A Vite and React app with planted bugs, served from a copy that a test may edit. */
import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build, type Connect, createServer, type InlineConfig, preview } from "vite";

const API: Record<string, [status: number, body: object]> = {
  "/api/products": [422, { errors: [{ field: "sku", message: "must be unique" }] }],
  "/api/graphql": [200, { errors: [{ message: "Not authorised" }], data: null }],
  "/api/orders": [200, { orders: ["a1"] }],
};

/** By the button that hits each bug: the words that name its cause, and where in the source that is. */
export const BUGS: Record<string, { cause: string; at?: string }> = {
  Total: { cause: "reading 'percent'", at: "/src/cart.ts:8" },
  Publish: { cause: "must be unique" },
  Archive: { cause: "Not authorised" },
  History: { cause: "map is not a function", at: "/src/Shop.tsx:7" },
  Stock: { cause: "is not valid JSON" },
  Restore: { cause: "Unexpected end of JSON input", at: "/src/Shop.tsx:23" },
};

const api: Connect.NextHandleFunction = ({ url = "" }, response, next) => {
  if (!API[url]) return next();
  response.writeHead(API[url][0], { "content-type": "application/json" }).end(JSON.stringify(API[url][1]));
};

/** `built` serves a minified build with source maps, and otherwise it is the development server. */
export async function startShop(built = false) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "deskhand-shop-")));
  cpSync(join(import.meta.dirname, "../fixtures/web/shop"), root, { recursive: true });
  symlinkSync(join(import.meta.dirname, "../../node_modules"), join(root, "node_modules"));
  const address = { host: "127.0.0.1", port: 0 };
  const config: InlineConfig = {
    root,
    configFile: false,
    logLevel: "silent",
    cacheDir: join(root, "cache/node_modules/.vite"),
    optimizeDeps: { include: ["react", "react-dom/client", "react/jsx-dev-runtime"] },
    build: { sourcemap: true },
    server: address,
    preview: address,
    plugins: [
      {
        name: "api",
        configureServer: ({ middlewares }) => void middlewares.use(api),
        configurePreviewServer: ({ middlewares }) => void middlewares.use(api),
      },
    ],
  };
  if (built) await build(config);
  const server = built ? await preview(config) : await (await createServer(config)).listen();
  return {
    root,
    url: server.resolvedUrls?.local[0] as string,
    async stop(): Promise<void> {
      await server.close();
      rmSync(root, { recursive: true, force: true });
    },
  };
}
