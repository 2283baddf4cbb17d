/** The apps on a stand-in phone. They know only touches and keys, and own the truth that tests assert on. */
import sharp from "sharp";

export const SHOP = "com.example.shop";
export const HOME = "com.example.launcher";
const ROW_HEIGHT = 60;

export interface Widget {
  kind: "text" | "button" | "field" | "password" | "switch" | "row";
  id?: string;
  label: string;
  /** In points. */
  box: { x: number; y: number; width: number; height: number };
  disabled?: boolean;
  tap?: () => void;
}

export class Handset {
  /** In points. */
  size = { width: 400, height: 800 };
  front = SHOP;
  page: "form" | "orders" = "form";
  values: Record<string, string> = { name: "", email: "", password: "", code: "" };
  terms = false;
  focus: string | undefined;
  caret = 0;
  scrolled = 0;
  status = "Ready";
  checkLabel = "Check";
  orders = Array.from({ length: 40 }, (_, i) => `Order ${i + 1}`);
  accounts: Record<string, string>[] = [];
  /** What the app was made to do, in order. */
  events: string[] = [];
  urls: string[] = [];
  installed = new Map([[SHOP, 1]]);
  /** A field that ignores taps. */
  deaf: string | undefined;

  reset() {
    Object.assign(this, new Handset());
  }

  widgets(): Widget[] {
    const at = (y: number) => ({ x: 20, y, width: this.size.width - 40, height: 40 });
    if (this.front !== SHOP) {
      return [
        { kind: "text", label: `Inside ${this.front}`, box: at(60) },
        { kind: "button", label: "Shop", box: at(110), tap: () => Object.assign(this, { front: SHOP }) },
      ];
    }
    if (this.page === "orders") {
      return [
        { kind: "text", id: "title", label: `Welcome, ${this.values.name}`, box: at(50) },
        ...this.orders.map((label, i): Widget => {
          const box = { ...at(100 + i * ROW_HEIGHT - this.scrolled), height: ROW_HEIGHT };
          return { kind: "row", label, box, tap: () => this.events.push(`open ${label}`) };
        }),
      ];
    }
    const field = (id: string, label: string, y: number): Widget => ({
      kind: id === "password" ? "password" : "field",
      id,
      label,
      box: at(y),
      tap: () => {
        if (id === this.deaf) return;
        this.focus = id;
        // As under a finger, the caret lands somewhere in the text.
        this.caret = Math.floor(this.values[id].length / 2);
      },
    });
    const button = (label: string, y: number, tap: () => void): Widget => ({ kind: "button", label, box: at(y), tap });
    return [
      { kind: "text", id: "status", label: this.status, box: at(50) },
      field("name", "Name", 100),
      field("email", "Email", 150),
      field("password", "Password", 200),
      field("code", "Code", 250),
      { kind: "switch", id: "terms", label: "Accept terms", box: at(300), tap: () => (this.terms = !this.terms) },
      button(this.checkLabel, 350, () => {
        this.events.push("check");
        this.status = "Looks good";
      }),
      button("Nothing", 400, () => this.events.push("nothing")),
      { ...button("Later", 450, () => this.events.push("later")), disabled: true },
      button("Create account", 600, () => this.submit()),
    ];
  }

  submit() {
    if (!this.terms) this.status = "Accept the terms first";
    else {
      this.accounts.push({ ...this.values });
      this.page = "orders";
      this.focus = undefined;
    }
  }

  touch(x: number, y: number, ms = 0) {
    const hit = this.widgets().find(
      ({ box }) => x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height,
    );
    if (ms >= 500) this.events.push(`hold ${hit?.label}`);
    else if (!hit?.disabled) hit?.tap?.();
  }

  swipe(x: number, y: number, toX: number, toY: number, ms: number) {
    if (Math.hypot(toX - x, toY - y) < 8) return this.touch(x, y, ms);
    this.events.push(`swipe ${ms}`);
    const end = 100 + this.orders.length * ROW_HEIGHT - this.size.height;
    if (this.page === "orders") this.scrolled = Math.max(0, Math.min(end, this.scrolled + y - toY));
  }

  #edit(from: number, to: number, text: string) {
    if (!this.focus) return;
    const old = this.values[this.focus];
    const value = old.slice(0, Math.max(0, from)) + text + old.slice(to);
    if (this.focus === "code" && value.length > 4) return;
    this.values[this.focus] = value;
    this.caret = Math.max(0, from) + text.length;
  }

  write(text: string) {
    for (const char of text) this.#edit(this.caret, this.caret, char);
  }

  key(name: string) {
    const length = this.focus ? this.values[this.focus].length : 0;
    if (name === "backspace") this.#edit(this.caret - 1, this.caret, "");
    else if (name === "delete") this.#edit(this.caret, this.caret + 1, "");
    else if (name === "end") this.caret = length;
    else if (name === "right") this.caret = Math.min(length, this.caret + 1);
    else {
      this.events.push(`key ${name}`);
      if (name === "enter" && this.focus) this.submit();
      if (name === "home") this.front = HOME;
      if (name === "back") this.focus = undefined;
    }
  }

  /** What a field's accessibility node says: dots for a password, with the last character still showing. */
  shown({ kind, id = "" }: Widget): string {
    const value = this.values[id];
    return kind === "password" ? value.replace(value.length > 1 ? /.(?=.)/g : /./g, "•") : value;
  }

  picture(scale: number): Promise<Buffer> {
    const [width, height] = [this.size.width * scale, this.size.height * scale];
    return sharp({ create: { width, height, channels: 3, background: "#4488cc" } })
      .png()
      .toBuffer();
  }
}
