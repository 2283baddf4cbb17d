/** What a page's markup tells of a widget beyond its role and state. */
export interface WidgetTraits {
  /** It has no control's role, but the page treats it as one: it has a listener, or a hand for a cursor. */
  clickable?: true;
  /** A button or a read-only field that brings up a list or a menu. */
  hasPopup?: true;
  /** A list, tree or grid in which several items may be selected. */
  multiple?: true;
  /** One box of a code or a number that is spread over several. This is the key of the next one. */
  continuesIn?: string;
}

declare module "./node.ts" {
  interface UiNode extends WidgetTraits {}
}
