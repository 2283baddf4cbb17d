/** While a tab is on its way to another site, the browser lists the new address with the title of the old page. */
import type { Protocol } from "devtools-protocol";

type TargetInfo = Protocol.Target.TargetInfo;

function siteOf(url: string): string {
  const origin = URL.parse(url)?.origin;
  return origin && origin !== "null" ? origin : url.replace(/#.*/s, "");
}

export class Titles {
  /** By target, its title and the site that it was the title of. */
  readonly #known = new Map<string, { title: string; site: string; attached: boolean }>();

  /** The browser announces a target when a navigation commits, when its title changes, and when a debugger comes or goes. */
  announced({ targetId, title, url, attached }: TargetInfo): void {
    const known = this.#known.get(targetId);
    const same = known?.title === title && known.attached !== attached;
    this.#known.set(targetId, { title, site: same ? known.site : siteOf(url), attached });
  }

  forget(targetId: string): void {
    this.#known.delete(targetId);
  }

  /** The listed title, or the address where the title is another site's. */
  of({ targetId, title, url, attached }: TargetInfo): string {
    const known = this.#known.get(targetId);
    if (known?.title === title) return known.site === siteOf(url) ? title : url;
    this.#known.set(targetId, { title, site: siteOf(url), attached: known?.attached ?? attached });
    return title;
  }
}
