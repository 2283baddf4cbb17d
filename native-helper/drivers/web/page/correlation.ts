/** Tells whether a message from a socket or a worker answers one that was sent, as the common protocols mark that. */

/** Fields that name one request, and so come back only in its answer. */
const REQUEST_ID = /^((request|req|correlation|invocation|call|rpc|client_?m(e)?s(sa)?g(e)?|txn|ack)_?id|nonce)$/i;
const REPLY_TO = /^((in_?)?reply_?to|response_?to|request_?seq|rid)$/i;
/** These may as well name a thing that the server tells of unasked, so the message must also look like an answer. */
const PLAIN_ID = /^(id|ref|seq|req)$/i;
const ANSWER = /^(result|response|reply|res|ack|ok|success|error|next|complete|raw)$/i;
const DEPTH = 4;

type Field = [name: string, value: string];

/** The fields of the JSON in a message, also behind a protocol's prefix or inside one of its strings. */
function fieldsOf(value: unknown, name = "", depth = 0): Field[] {
  if (depth > DEPTH) return [];
  const [json] = (typeof value === "string" && /^[^[{]{0,40}([[{].*[\]}])/s.exec(value)?.slice(1)) || [];
  if (json) {
    try {
      return fieldsOf(JSON.parse(json), name, depth + 1);
    } catch {
      return [[name, String(value)]];
    }
  }
  if (typeof value !== "object" || value === null) return [[name, String(value)]];
  return [[name, ""], ...Object.entries(value).flatMap(([key, inner]) => fieldsOf(inner, key, depth + 1))];
}

function idsIn(fields: Field[], ...names: RegExp[]): string[] {
  return fields.flatMap(([name, id]) => (names.some((test) => test.test(name)) && !/^(null|)$/.test(id) ? id : []));
}

/** Socket.IO's acknowledgements and Phoenix's replies go by position. */
function positionalId(message: string, socketIo: RegExp, phoenix: RegExp): string | undefined {
  return (socketIo.exec(message) ?? phoenix.exec(message))?.[1];
}

function askedBy(sent: string): string | undefined {
  return positionalId(sent, /^42((?:\/[^,]*,)?\d+)\[/, /^\[(?:null|"\d+"),"(\d+)","/);
}

/** Whether its answer could be told from other messages. */
export function carriesId(sent: string): boolean {
  return askedBy(sent) !== undefined || idsIn(fieldsOf(sent), REQUEST_ID, PLAIN_ID).length > 0;
}

export function isAnswer(sent: string, received: string): boolean {
  if (sent === received) return sent !== "";
  const asked = askedBy(sent);
  if (asked) return asked === positionalId(received, /^43((?:\/[^,]*,)?\d+)\[/, /^\[[^,]+,"(\d+)","[^"]*","phx_reply"/);
  const ids = idsIn(fieldsOf(sent), REQUEST_ID, PLAIN_ID);
  if (ids.length === 0) return false;
  const fields = fieldsOf(received);
  const looksSo = fields.some(([name, value]) => ANSWER.test(/^(type|msg|kind|op)$/.test(name) ? value : name));
  return idsIn(fields, REQUEST_ID, REPLY_TO, ...(looksSo ? [PLAIN_ID] : [])).some((id) => ids.includes(id));
}
