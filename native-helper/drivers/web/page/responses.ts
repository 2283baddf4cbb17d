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
