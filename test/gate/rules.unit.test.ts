import { describe, expect, test } from "vitest";
import { kindOf } from "../../native-helper/gate/app-kinds.ts";
import { classify } from "../../native-helper/gate/destructive/classify.ts";
import { isNeverOffered, originListed, originOf } from "../../native-helper/gate/origins.ts";
import { parseKeys } from "../../src/protocol/keys.ts";

const node = (role: string, name: string, extra = {}, children: any[] = []): any => ({
  key: role + name,
  role,
  name,
  children,
  ...extra,
});
const hazardOf = (input: any, lineage: any[]) => classify({ input, lineage, presses: "target" })[0];
const click = (...line: any[]) =>
  hazardOf({ kind: "click", at: { node: line[0] }, button: "left", count: 1, modifiers: [] }, line);
const press = (keys: string, ...line: any[]) => hazardOf({ kind: "press", chords: parseKeys(keys) }, line);

describe("apps", () => {
  const kind = (id: string, traits: any[] = []) =>
    kindOf({ id, name: "App", aliases: [], signer: "TEAM", running: true, traits });
  test.each([
    "com.1password.1password",
    "org.keepassxc.KeePassXC",
    "com.apple.systempreferences",
    "com.apple.SecurityAgent",
    "polkit-gnome-authentication-agent-1",
    "dev.deskhand.helper",
  ])("%s is never offered", (id) => expect(kind(id)).toBe("never"));
  test.each([
    "com.apple.Terminal",
    "com.googlecode.iterm2",
    "com.mitchellh.ghostty",
    "xterm",
    "com.microsoft.VSCode",
    "com.jetbrains.pycharm",
    "com.apple.ScriptEditor2",
  ])("%s is guarded", (id) => expect(kind(id)).toBe("guarded"));
  test.each(["com.apple.TextEdit", "org.xfce.mousepad", "com.tinyspeck.slackmacgap", "chromium", "steam"])(
    "%s is ordinary",
    (id) => expect(kind(id)).toBe("ordinary"),
  );
  test("an unknown app is judged by what the platform says of it", () =>
    expect(kind("new-thing", ["terminal"])).toBe("guarded"));
});

describe("origins", () => {
  test.each([
    ["https://Example.com:443/a?b", "https://example.com"],
    ["https://example.com@evil.test/", "https://evil.test"],
    ["view-source:https://bank.test/x", "https://bank.test"],
    ["blob:https://bank.test/123", "https://bank.test"],
    ["file:///home/a/b.html?x", "file:///home/a/b.html"],
    ["about:blank", undefined],
  ])("of %s", (url, origin) => expect(originOf(url)).toBe(origin));

  test("a listed origin covers no other, and * covers no file", () => {
    expect(originListed(["Example.com/"], "https://example.com")).toBe(true);
    expect(originListed(["https://example.com"], "https://example.com.evil.test")).toBe(false);
    expect(originListed(["https://example.com"], "http://example.com")).toBe(false);
    expect(originListed(["*"], "file:///etc/passwd")).toBe(false);
  });

  test.each([
    "chrome://password-manager/passwords",
    "view-source:chrome://settings",
    "chrome-extension://abc/popup.html",
    "about:logins",
  ])("%s is never offered", (url) => expect(isNeverOffered(url)).toBe(true));
});

describe("destructive input", () => {
  test.each(["Delete", "Send", "Pay now", "Move to Trash", "Don’t Save", "Place your order", "Löschen", "削除"])(
    "a button %s",
    (name) => expect(click(node("button", name))).toBeDefined(),
  );
  test.each(["Save", "Sender", "Deleted items", "Payments", "Format", "Clear", "Postcode", "7"])(
    "not a button %s",
    (name) => expect(click(node("button", name))).toBeUndefined(),
  );

  test("an icon that says so only in its id, and the picture inside a button", () => {
    expect(click(node("button", "", { identifier: "deleteRow" }))).toBeDefined();
    expect(click(node("image", "bin"), node("button", "Delete"))).toBeDefined();
  });

  test("OK under a warning, and not under a plain question", () => {
    const under = (text: string) => click(node("button", "OK"), node("dialog", "", {}, [node("text", text)]));
    expect(under("Delete 3 files?")?.detail).toBe("Delete 3 files?");
    expect(under("Use dark mode?")).toBeUndefined();
  });

  test("Enter in a composer or beside a Send button, and not in a search field", () => {
    const field = (role: string, name: string) => node(role, name, { editable: true, value: "hi" });
    expect(press("enter", field("textbox", "Message #general"))?.detail).toBe("hi");
    expect(press("enter", field("textbox", "Text"), node("group", "g", {}, [node("button", "Send")]))).toBeDefined();
    expect(press("enter", field("searchbox", "Search messages"))).toBeUndefined();
    expect(press("shift+enter", field("textbox", "Message"))).toBeUndefined();
  });

  test("keys that delete, press the focused control, or tab to one unseen", () => {
    expect(press("cmd+backspace", node("row", "File"))).toBeDefined();
    expect(press("delete", node("textbox", "Name", { editable: true }))).toBeUndefined();
    expect(press("space", node("button", "Delete"))).toBeDefined();
    expect(
      press("tab tab enter", node("button", "Keep"), node("window", "W", {}, [node("button", "Delete")])),
    ).toBeDefined();
  });
});
