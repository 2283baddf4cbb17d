/** What a request's body asks for, and what a response's body says went wrong. */

const MESSAGE = /^(message|msg|error|errors|error_description|detail|details|title|reason)$/i;
const MOST_MESSAGES = 3;

function parse(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

function isFilled(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(isFilled) : Boolean(value);
}

/** Whether a request's body is GraphQL that only reads. One that is sent by its hash alone may do anything. */
export function isQuery(body: string): boolean {
  const reads = (operation: unknown): boolean => {
    const query = (operation as { query?: unknown } | null | undefined)?.query;
    return typeof query === "string" && /^\s*(\{|(query|fragment)\b[^{]*\{)/.test(query) && !/\bmutation\b/.test(query);
  };
  const operations = body.includes('"query"') ? [parse(body)].flat() : [];
  return operations.length > 0 && operations.every(reads);
}

/** For a response whose status says that all is well. `partly` is GraphQL's way: errors beside some data. */
export function objection(body: string): "wholly" | "partly" | undefined {
  const answers = [parse(body)].flat().filter((each) => typeof each === "object" && each !== null);
  const objects = (answer: object): boolean => {
    const { errors, error, ok, success, status } = answer as Record<string, unknown>;
    return isFilled(errors) || isFilled(error) || ok === false || success === false || status === "error";
  };
  if (!answers.some(objects)) return undefined;
  return answers.every(
    (answer) => objects(answer) && !("errors" in answer && "data" in answer && isFilled(answer.data)),
  )
    ? "wholly"
    : "partly";
}

function messagesIn(value: unknown, name: string, depth: number): string[] {
  if (typeof value === "string") return MESSAGE.test(name) ? [value] : [];
  if (typeof value !== "object" || value === null || depth === 0) return [];
  const fields = Object.entries(value);
  const found = fields.flatMap(([key, inner]) => messagesIn(inner, Array.isArray(value) ? name : key, depth - 1));
  // Errors that are listed by field need their fields' names, and so do those that name their field beside them.
  if (found.length === 0) return MESSAGE.test(name) && isFilled(value) ? [JSON.stringify(value)] : [];
  const field = fields.find(([key]) => /^(field|loc|path|param)$/.test(key))?.[1];
  return field && depth < 5 ? found.map((message) => `${message} (${[field].flat().join(".")})`) : found;
}

/** The messages in a JSON body or else all of it, the words of an HTML page, or plain text as it is. */
export function tellingPart(body: string): string {
  const json = parse(body);
  if (typeof json === "object") {
    const messages = [...new Set(messagesIn(json, "", 5))].slice(0, MOST_MESSAGES);
    return messages.join("; ") || (isFilled(json) ? JSON.stringify(json) : "");
  }
  const words = /^\s*</.test(body) ? body.replace(/<(script|style)\b.*?(<\/\1>|$)|<[^<>]*>/gis, " ") : body;
  return words.replace(/(\s|&nbsp;)+/g, " ").trim();
}
