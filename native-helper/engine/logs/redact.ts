/** Takes credentials out of logged text, by the names that they go under and by their shapes. */

const HIDDEN = "[hidden]";

const SECRET_WORD =
  "pass(?:word|wd|phrase|code)|secret|token|credential|cookie|authorization|signature|session[_-]?(?:id|key)|sessid|(?:api|access|private|auth|license)[_-]?key|csrf|xsrf|jwt|card[_-]?number|code[_-]?verifier";
/** These are secrets as a whole name, and harmless as a part of one, as in "passenger" or "author". */
const SECRET_NAME = `(?:[\\w.-]{0,40}(?:${SECRET_WORD})[\\w-]{0,40}|(?:[\\w.-]{0,40}[_.-])?(?:pass|pwd|pw|pin|otp|auth|session|sid|sig|cvv|cvc))`;
/** A string of JSON or JavaScript, which may have been cut short, or be escaped inside another string. */
const STRING = String.raw`\\"(?:(?!\\").)*(?:\\")?|"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?`;

/** In each, the first group stays and the rest of the match goes. */
const SECRETS = [
  /((?:^|[^\w-])(?:set-cookie|cookie|(?:proxy-)?authorization)[ \t]*:[ \t]*)(?!["'\s]).+/gim,
  /(\b(?:Bearer|Basic) )(?=[\w.~+/=-]{0,200}[\d=_.-])[\w.~+/=-]{8,}/g,
  new RegExp(
    String.raw`((?:(?<![\w.-])|(?<=%26|%3F|%5B))${SECRET_NAME}(?:\\?["']|\]|%5D|%22)?[ \t]*(?:=>|[:=]|%3[AD])\s{0,40})(?!\[hidden\]|(?:null|undefined|true|false)\b)(?:${STRING}|\[[^\]]*\]?|\{[^}]*\}?|[^\s&,;"'})]+)`,
    "gi",
  ),
  // A field of a multipart form, and an element of XML.
  new RegExp(String.raw`(\bname="${SECRET_NAME}"\r?\n\r?\n).*`, "gi"),
  new RegExp(`(<(?:\\w{1,20}:)?${SECRET_NAME}>)[^<]+`, "gi"),
  // In an address, these are an OAuth code and an API key.
  /([?&#](?:code|key)=)[^\s&#"']{8,}/gi,
  /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,200}(?=@)/g,
  /()(?<![\w-])eyJ[\w-]{8,}(?:\.[\w-]*){0,4}/g,
  /()\b(?:[sr]k[_-](?:live|test|proj|ant)[_-]|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|AIza|ya29\.|npm_(?=\w{36}))[\w-]{12,}/g,
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[\s\S]*?(?=-----END|$)/g,
];

export function redact(text: string): string {
  return SECRETS.reduce((rest, secret) => rest.replace(secret, `$1${HIDDEN}`), text);
}
