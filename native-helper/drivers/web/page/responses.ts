/** In the page's own world: the responses to the input's requests. */

const { clone } = Response.prototype;
const { read } = ReadableStreamDefaultReader.prototype;
const FEW_CHUNKS = 4;

/**
 * The browser is slow to take in a body that the page ignores, and never does if it may not be stored. So a copy of a
 * short one that may hold an error is read to its end, after which the helper can ask for it.
 */
export async function takeIn(response: Response, [resource, init]: unknown[]): Promise<void> {
  const method = (init as RequestInit | undefined)?.method ?? (resource as Partial<Request>).method ?? "GET";
  const mayObject = !/^get$/i.test(method) && /json/.test(response.headers.get("content-type") ?? "");
  const reader = response.status >= 400 || mayObject ? clone.call(response).body?.getReader() : undefined;
  for (let chunk = 0; reader && chunk < FEW_CHUNKS; chunk++) if ((await read.call(reader)).done) return;
  await reader?.cancel();
}

/**
 * Follows a `fetch` that the page took hold of before it was wrapped, and whose address the helper has told.
 * A promise looks up `then` on the value that it resolves to, just before the code that waits for it runs.
 */
export class Claims {
  readonly #byAddress = new Map<string, number>();
  #watching = false;

  /** An `id` of 0 gives the claim up. */
  set(url: string, id: number, run: (id: number) => void): void {
    const claims = this.#byAddress.set(url, id);
    // biome-ignore lint/suspicious/noThenProperty: it reads as undefined, so no response becomes a thenable
    this.#watching ||= Reflect.defineProperty(Response.prototype, "then", {
      configurable: true,
      get(this: Response): undefined {
        const claimed = this !== Response.prototype && claims.get(this.url);
        if (claimed && claims.delete(this.url)) run(claimed);
        return undefined;
      },
    });
  }

  clear(): void {
    if (this.#watching) Reflect.deleteProperty(Response.prototype, "then");
    this.#watching = false;
    this.#byAddress.clear();
  }
}
