import * as vscode from "vscode";
import { plural } from "../protocol/text.ts";
import type { Link } from "./link.ts";
import { Page } from "./page.ts";
import type { Destination } from "./page-messages.ts";

const VIEW = "deskhand.inspector";
const TAB = "deskhand.inspectorTab";
/** A webview view can carry no badge before it has first been opened. Until then this empty view does. */
const STAND_IN = "deskhand.waiting";

/** The places where the inspector shows: the side bar, and one editor tab. */
export class Inspector implements vscode.Disposable {
  readonly #link: Link;
  readonly #icon: vscode.Uri;
  readonly #standIn = vscode.window.createTreeView<never>(STAND_IN, {
    treeDataProvider: { getChildren: () => [], getTreeItem: (item) => item },
  });
  readonly #registrations: vscode.Disposable;
  #side: { view: vscode.WebviewView; page: Page } | undefined;
  #tab: { panel: vscode.WebviewPanel; page: Page } | undefined;
  /** Where to go once the side bar's view has been made. */
  #pending: Destination | undefined;
  #waiting = 0;

  constructor(link: Link, extension: vscode.Uri) {
    this.#link = link;
    this.#icon = vscode.Uri.joinPath(extension, "media", "icon.png");
    this.#registrations = vscode.Disposable.from(
      this.#standIn,
      vscode.window.registerWebviewViewProvider(VIEW, { resolveWebviewView: (view) => this.#adoptView(view) }),
      vscode.window.registerWebviewPanelSerializer(TAB, {
        deserializeWebviewPanel: async (panel) => this.#adoptPanel(panel),
      }),
      link.onChange(({ control }) => {
        const waiting = control?.prompts.length ?? 0;
        if (waiting === this.#waiting) return;
        this.#waiting = waiting;
        this.#showBadge();
      }),
    );
  }

  get visible(): boolean {
    return Boolean(this.#side?.page.visible || this.#tab?.page.visible);
  }

  /** Goes there in the tab if that is what the user is looking at, and otherwise in the side bar. */
  async show(destination: Destination = {}): Promise<void> {
    const tab = this.#tab;
    if (tab?.panel.active || (tab?.page.visible && !this.#side?.page.visible)) {
      tab.panel.reveal();
      return tab.page.navigate(destination);
    }
    if (this.#side) this.#side.page.navigate(destination);
    else this.#pending = destination;
    await vscode.commands.executeCommand(`${VIEW}.focus`);
  }

  openTab(): void {
    if (this.#tab) this.#tab.panel.reveal();
    else this.#adoptPanel(vscode.window.createWebviewPanel(TAB, "Deskhand Inspector", vscode.ViewColumn.Active));
  }

  dispose(): void {
    this.#registrations.dispose();
  }

  #adoptView(view: vscode.WebviewView): void {
    this.#side = { view, page: new Page(view, this.#link) };
    if (this.#pending) this.#side.page.navigate(this.#pending);
    this.#pending = undefined;
    view.onDidDispose(() => {
      this.#side = undefined;
    });
    this.#showBadge();
  }

  #adoptPanel(panel: vscode.WebviewPanel): void {
    this.#tab = { panel, page: new Page(panel, this.#link) };
    panel.iconPath = this.#icon;
    panel.onDidDispose(() => {
      if (this.#tab?.panel === panel) this.#tab = undefined;
    });
  }

  #showBadge(): void {
    // A badge of 0 is not drawn, but its tooltip would still be added to the icon's.
    const badge = (value: number): vscode.ViewBadge => ({
      value,
      tooltip: value > 0 ? `${plural(value, "question")} for you` : "",
    });
    const unopened = this.#side ? 0 : this.#waiting;
    void vscode.commands.executeCommand("setContext", "deskhand.waitingUnopened", unopened > 0);
    this.#standIn.badge = badge(unopened);
    if (this.#side) this.#side.view.badge = badge(this.#waiting);
  }
}
