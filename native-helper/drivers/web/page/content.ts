/** An app's page is often empty when it has loaded, and is built by its scripts afterwards. */
import { isElement, isShown, shadowOf } from "./dom.ts";
import { nextFrame, startTimer } from "./timers.ts";

const SHOWS_ITSELF = "input, textarea, select, button, img, canvas, video, iframe, frame, embed, object";

function showsAnything(root: Node): boolean {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const shadow = isElement(node) && shadowOf(node);
    if (shadow && showsAnything(shadow)) return true;
    if ((isElement(node) ? node.matches(SHOWS_ITSELF) : /\S/.test(node.nodeValue ?? "")) && isShown(node)) return true;
  }
  return false;
}

/** Waits for a page that has scripts to show something, and resolves to whether it does. */
export async function awaitContent(patience: number): Promise<boolean> {
  const deadline = performance.now() + patience;
  while (document.scripts.length > 0 && !showsAnything(document.body ?? document) && performance.now() < deadline) {
    await new Promise<void>((resolve) => startTimer(resolve, 30)).then(nextFrame);
  }
  return showsAnything(document.body ?? document);
}
