/** The label that a person sees for a control whose name says something else, or more. */
import { labelsOf } from "./dom.ts";
import { referencedBy, textOf } from "./names.ts";

/** A custom element's label is tied to the element, and its control lies in the shadow root. */
function hostsOf(control: Element): Element[] {
  const root = control.getRootNode();
  return root instanceof ShadowRoot ? [root.host, ...hostsOf(root.host)] : [];
}

function labelOfHost(host: Element): Element | undefined {
  const tied = host.id && (host.getRootNode() as ParentNode).querySelector(`label[for="${CSS.escape(host.id)}"]`);
  return tied || (host.parentElement instanceof HTMLLabelElement ? host.parentElement : undefined);
}

/** `behind` is the hidden field that the control stands in for. */
export function visibleLabel(control: Element, behind: Element | undefined): string {
  const renamed = control.matches("[aria-label], [aria-labelledby]");
  const [label] = [
    ...(renamed ? labelsOf(control) : []),
    // A name is often put together from the label and the control's own text.
    ...referencedBy(control, "aria-labelledby").filter((part) => !control.contains(part)),
    ...(behind ? labelsOf(behind) : []),
    ...hostsOf(control).flatMap((host) => labelOfHost(host) ?? []),
  ];
  return label ? textOf(label, behind ?? hostsOf(control).find((host) => label.contains(host)) ?? control) : "";
}
