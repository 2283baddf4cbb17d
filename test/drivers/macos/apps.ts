/** Apps for the stand-in to play. */
import { button, checkbox, el, field, label, menu, menuBar, menuItem, table, window } from "./standin/element.ts";
import type { AppSpec, FakeApp } from "./standin/stand-in.ts";

const say = (app: FakeApp, text: string) => app.find("status").set({ AXValue: text });

function colours(app: FakeApp) {
  const pick = (name: string, i: number) =>
    menuItem(
      name,
      (self) => {
        self.parent?.remove();
        app.find("Colour").set({ AXValue: name });
      },
      { frame: [0, i * 20, 120, 20] },
    );
  return menu(["Red", "Green", "Blue"].map(pick), [320, 200, 120, 60]);
}

function confirmation(app: FakeApp) {
  const done = button("Done", [220, 90, 80, 24], (self) => {
    self.parent?.remove();
    say(app, "Confirmed");
  });
  return el("AXSheet", { AXDescription: "Confirm", AXDefaultButton: done, frame: [100, 28, 300, 100] }, [
    label("Are you sure?", [120, 40, 200, 20]),
    done,
  ]);
}

/** One of each kind of AppKit control. */
export const FORM: AppSpec = {
  name: "Form",
  signer: "TEAM123456",
  build(app) {
    const caption = label("City:", [10, 130, 60, 22]);
    const step = (by: number) => (self) => self.set({ AXValue: self.value + by });
    let count = 0;
    return [
      window(
        "Form",
        [100, 100, 600, 500],
        [
          label("Ready", [10, 470, 300, 20], { AXIdentifier: "status" }),
          button("Count", [10, 40, 80, 24], () => say(app, `Counted ${++count}`)),
          button("Nothing", [100, 40, 80, 24]),
          button("Locked", [190, 40, 80, 24], () => say(app, "Unlocked"), { AXEnabled: false }),
          // Like a real modal, it leaves the press unanswered.
          button("Ask", [280, 40, 80, 24], (self) => self.window?.add(confirmation(app)) && -25204),
          checkbox("Subscribe", [10, 70, 100, 20]),
          field("Name", [10, 100, 200, 22], { on: { submit: (self) => say(app, `Hello ${self.value}`) } }),
          caption,
          field("", [80, 130, 130, 22], { AXTitleUIElement: caption, AXIdentifier: "city" }),
          field("Code", [10, 160, 200, 22], { accept: (text) => text.slice(0, 4) }),
          field("Password", [10, 190, 200, 22], { AXSubrole: "AXSecureTextField" }),
          field("Serial", [10, 220, 200, 22], { AXValue: "A-1", settable: [] }),
          field("Notes", [10, 250, 200, 80], { AXRole: "AXTextArea", on: { submit: () => say(app, "Sent") } }),
          el("AXSlider", {
            AXDescription: "Volume",
            AXValue: 20,
            AXMinValue: 0,
            AXMaxValue: 100,
            settable: ["AXValue"],
            frame: [220, 70, 120, 20],
          }),
          el("AXPopUpButton", {
            AXDescription: "Colour",
            AXValue: "Red",
            frame: [220, 100, 120, 22],
            press: (self) => self.add(colours(app)) && -25204,
          }),
          el("AXIncrementor", {
            AXDescription: "Copies",
            AXValue: 1,
            AXMinValue: 1,
            AXMaxValue: 9,
            frame: [220, 130, 20, 22],
            on: { AXIncrement: step(1), AXDecrement: step(-1) },
          }),
          el("AXImage", {
            AXDescription: "Canvas",
            frame: [220, 170, 100, 100],
            on: {
              click: () => say(app, "Painted"),
              hover: () => say(app, "Hovered"),
              context: () => app.root.add(colours(app)),
            },
          }),
          el("AXImage", {
            AXDescription: "Tray",
            frame: [220, 290, 100, 60],
            on: { drop: (what) => say(app, `Got ${what.props.AXDescription}`) },
          }),
          table(
            "Orders",
            [380, 70, 200, 200],
            Array.from({ length: 200 }, (_, i) => `Order ${i + 1}`),
          ),
        ],
      ),
      menuBar({
        File: [
          menuItem("New", () => app.root.add(window("Untitled", [300, 200, 400, 300], []), 0), {
            AXMenuItemCmdChar: "N",
            AXMenuItemCmdModifiers: 0,
          }),
          menuItem("Save", () => say(app, "Saved"), { AXMenuItemCmdChar: "S", AXMenuItemCmdModifiers: 0 }),
          menuItem("Save As…", () => say(app, "Saved as"), { AXMenuItemCmdChar: "S", AXMenuItemCmdModifiers: 1 }),
          menuItem("Export", undefined, {}, [menu([menuItem("PDF", () => say(app, "Exported"))])]),
        ],
        History: Array.from({ length: 300 }, (_, i) => menuItem(`Page ${i}`)),
      }),
    ];
  },
};

/** What the user is working in. */
export const DESK: AppSpec = {
  name: "Desk",
  build: () => [window("Desk", [0, 30, 900, 800], [field("Draft", [10, 40, 200, 22])])],
};

export const TERMINAL: AppSpec = {
  name: "Terminal",
  id: "com.apple.Terminal",
  signer: "apple",
  build: () => [
    window(
      "zsh",
      [50, 50, 500, 300],
      [
        field("shell", [0, 28, 500, 272], {
          AXRole: "AXTextArea",
          AXValue: "$ ",
          on: { submit: (self) => self.set({ AXValue: `${self.value}\nran` }) },
        }),
      ],
    ),
  ],
};

/** Like Electron, it shows its content only a while after it was asked to, and drops what is posted to it. */
export const CHAT: AppSpec = {
  name: "Chat",
  files: ["Frameworks/Electron Framework.framework"],
  deaf: true,
  build: () => [window("Chat", [200, 150, 500, 400], [])],
  written(element, name, value) {
    if (name !== "AXManualAccessibility") return undefined;
    element.set({ AXManualAccessibility: value }, "");
    const page = el("AXWebArea", { AXTitle: "General", frame: [0, 28, 500, 372] }, [
      field("Message", [10, 340, 400, 40], { AXRole: "AXTextArea", on: { submit: () => {} } }),
    ]);
    if (value) setTimeout(() => element.app?.windows[0]?.add(page), 200);
    return 0;
  },
};
