import fc from "fast-check";
import { expect, test } from "vitest";
import { objection, tellingPart } from "../../../native-helper/drivers/web/log/bodies.ts";
import { carriesId, isAnswer } from "../../../native-helper/drivers/web/page/correlation.ts";

const PROTOCOLS: Record<string, (id: number) => [sent: string, answer: string]> = {
  "JSON-RPC": (id) => [`{"jsonrpc":"2.0","id":${id},"method":"pin"}`, `{"jsonrpc":"2.0","id":${id},"result":null}`],
  "Socket.IO": (id) => [`42/rooms,${id}["pin",{}]`, `43/rooms,${id}["ok"]`],
  Phoenix: (id) => [`["4","${id}","lv:a","event",{}]`, `["4","${id}","lv:a","phx_reply",{}]`],
  SignalR: (id) => [`{"type":1,"invocationId":"${id}"}\u001e`, `{"type":3,"invocationId":"${id}"}\u001e`],
  "DDP over SockJS": (id) => [
    JSON.stringify([`{"msg":"method","id":"${id}"}`]),
    `a${JSON.stringify([`{"msg":"result","id":"${id}"}`])}`,
  ],
  reply_to: (id) => [`{"id":${id},"type":"message"}`, `{"reply_to":${id}}`],
};

test.each(Object.entries(PROTOCOLS))("%s: an answer is its own request's and no other's", (_, messages) => {
  const property = fc.property(fc.nat(50), fc.nat(50), (a, b) => {
    expect(carriesId(messages(a)[0])).toBe(true);
    expect(isAnswer(messages(a)[0], messages(b)[1])).toBe(a === b);
  });
  fc.assert(property, { seed: 14, numRuns: 200 });
});

test("news of the same room or the same thing is no answer", () => {
  expect(isAnswer(`{"do":"join","room":"general"}`, `{"room":"general","text":"join"}`)).toBe(false);
  expect(isAnswer(`{"do":"watch","id":7}`, `{"id":7,"price":3}`)).toBe(false);
});

test.each([
  [`{"detail":[{"loc":["body","sku"],"msg":"Field required","input":{}}]}`, "Field required (body.sku)"],
  [`{"message":"Invalid","errors":{"sku":["taken"]}}`, `Invalid; {"sku":["taken"]}`],
  ["<!doctype html><style>p{}</style><pre>Error: no table<br> &nbsp;at query</pre>", "Error: no table at query"],
  ["{}", ""],
])("the telling part of %s", (body, part) => expect(tellingPart(body)).toBe(part));

test("a body objects only where it holds an error", () => {
  for (const body of [`{"errors":[],"error":null}`, `{"data":{"error":"a row's own"}}`, "[]", "error"])
    expect(objection(body)).toBeUndefined();
  expect(objection(`{"errors":[{"message":"No"}],"data":{"pin":null}}`)).toBe("wholly");
});

test("no text makes them throw", () => {
  const texts = fc.oneof(fc.string(), fc.json());
  const property = fc.property(texts, texts, (a, b) => {
    expect(() => [isAnswer(a, b), objection(a), tellingPart(a)]).not.toThrow();
  });
  fc.assert(property, { seed: 14, numRuns: 300 });
});
