/** Addresses in facts, which the gate cannot look into as it does the tree. */

export function originOf(url: string): string {
  return URL.canParse(url) ? new URL(url).origin : "null";
}

/** The browser shows a PDF with this extension of its own, in a frame of the PDF's page. */
export function isPdfViewer(url: string): boolean {
  return url.startsWith("chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai/");
}

export function sameOrigin(a: string, b: string): boolean {
  return (
    a === b ||
    (originOf(a) === originOf(b) && (originOf(a) !== "null" || (a.startsWith("file:") && b.startsWith("file:"))))
  );
}

/** By the last two labels of the host, so unrelated sites under a suffix such as co.uk count as one. */
export function sameSite(a: string, b: string): boolean {
  const site = (url: string): string => (URL.canParse(url) ? new URL(url).hostname.split(".").slice(-2).join(".") : "");
  return site(a) === site(b);
}

/** The path of an address, after its origin if that is not the page's. The query so often carries a token that it is left out. */
export function shortAddress(url: string, page: string): string {
  const [bare = ""] = url.split(/[?#]/, 1);
  const parsed = URL.parse(bare);
  if (!parsed || parsed.origin === "null") return bare;
  return sameOrigin(url, page) ? parsed.pathname : parsed.origin + parsed.pathname;
}

/** An address as the page at `from` may tell it: in full if it is its own, and otherwise only the site. */
export function tellable(url: string, from: string): string {
  return sameOrigin(url, from) ? url : originOf(url).replace(/^null$/, url.slice(0, url.indexOf(":") + 1));
}
