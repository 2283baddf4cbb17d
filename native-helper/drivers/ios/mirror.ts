/** A simulator's screen as Simulator.app shows it, for a Mac with neither AXe nor idb. */
import { Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { type Point, type Rect, type UiNode, walk } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import { scrollStrokes } from "../common/phone/aim.ts";
import { type Screen, type Sketch, unsupported } from "../common/phone/phone.ts";
import { present } from "../common/phone/screens.ts";
import type { Aim, Delivery, DesktopDriver, Input, ReadRequest, Window } from "../driver.ts";
import type { Simulated } from "./simctl.ts";
import { screenOf } from "./tree.ts";

const SIMULATOR_APP = "com.apple.iphonesimulator";
/** How far a view's proportions may be from the screen's and still be it. The bezel's differ by more. */
const TOLERANCE = 0.01;
/** These would reach Simulator.app's own menus, such as Erase All Content, and not the device. */
const HOST_MODIFIERS = ["cmd", "meta"];

/** The latest read, and the way back from the device's points to the window's. */
interface View {
  host: Window;
  screen: Screen;
  originals: Map<string, UiNode>;
  toHost(point: Point): Point;
}

export class Mirror {
  readonly #desktop: DesktopDriver;
  readonly #device: Simulated;
  /** In points. */
  readonly #size: Rect;
  #view: View | undefined;

  constructor(desktop: DesktopDriver, device: Simulated, size: Rect) {
    this.#desktop = desktop;
    this.#device = device;
    this.#size = size;
  }

  get area(): Rect {
    return this.#view?.screen.area ?? this.#size;
  }

  async read(request: ReadRequest, call: Call): Promise<UiNode> {
    return present((await this.#look(call)).screen.root, request);
  }

  async prepare(input: Input, foreground: boolean, call: Call): Promise<Delivery> {
    const view = this.#view ?? (await this.#look(call));
    const delivery = await this.#desktop.prepare(view.host, translate(view, input), foreground, call);
    delivery.route += " in the Simulator's window";
    return delivery;
  }

  async #host(call: Call): Promise<Window> {
    const { name, runtime } = this.#device;
    const app = await this.#desktop.locate(SIMULATOR_APP, call);
    const windows = app?.running ? await this.#desktop.windows(app, call) : [];
    const [host, twin] = windows.filter(({ title }) => title === `${name} – ${runtime}` || title === name);
    if (host && !twin) return host;
    throw new Problem(
      "unavailable",
      `neither AXe nor idb is installed, and ${twin ? "two windows show" : "no window shows"} ${quote(name)}`,
      {
        next: "Ask the user to install AXe, or to show this device alone in Simulator.app. Screenshots work without.",
      },
    );
  }

  async #look(call: Call): Promise<View> {
    const host = await this.#host(call);
    const tree = await this.#desktop.read(
      host,
      { scope: "view", limit: LIMITS.nodes, bounds: true, fresh: true },
      call,
    );
    const proportion = ({ width, height }: Rect): number => Math.max(width, height) / Math.min(width, height);
    const [content] = [...walk(tree)]
      .slice(1)
      .filter(({ bounds }) => bounds && Math.abs(proportion(bounds) / proportion(this.#size) - 1) < TOLERANCE)
      .sort((a, b) => (b.bounds?.width ?? 0) - (a.bounds?.width ?? 0));
    const box = content?.bounds;
    if (!content || !box || content.children.length === 0) {
      throw new Problem("unavailable", "the Simulator's window does not expose the device's screen", {
        next: "Ask the user to install AXe. Screenshots work without.",
      });
    }
    // The window may be zoomed, and the device turned.
    const scale = Math.max(this.#size.width, this.#size.height) / Math.max(box.width, box.height);
    const toDevice = ({ x, y, width, height }: Rect): Rect => ({
      x: (x - box.x) * scale,
      y: (y - box.y) * scale,
      width: width * scale,
      height: height * scale,
    });
    const sketch = (node: UiNode): Sketch => ({
      ...node,
      kind: node.role,
      bounds: toDevice(node.bounds ?? { ...box, width: 0, height: 0 }),
      children: node.children.map(sketch),
    });
    const { width, height } = toDevice(box);
    const area = { x: 0, y: 0, width: Math.round(width), height: Math.round(height) };
    const screen = screenOf(this.#device.name, area, content.children.map(sketch));
    screen.root.key = content.key;
    this.#view = {
      host,
      screen,
      originals: new Map([...walk(content)].map((node) => [node.key, node])),
      toHost: ({ x, y }) => ({ x: box.x + x / scale, y: box.y + y / scale }),
    };
    return this.#view;
  }
}

function translate({ screen, originals, toHost }: View, input: Input): Input {
  const original = (node: UiNode): UiNode => {
    const found = originals.get(node.key);
    if (found) return found;
    throw new Problem("stale", `${node.role} ${quote(node.name)} has left the screen`, {
      next: "Take a new snapshot.",
    });
  };
  const aim = ({ node, point }: Aim): Aim =>
    node ? { node: original(node), point: point && toHost(point) } : { point: toHost(point) };
  switch (input.kind) {
    case "click":
      return { ...input, at: aim(input.at) };
    case "drag":
      return { ...input, from: aim(input.from), via: input.via?.map(aim), to: aim(input.to) };
    case "scroll": {
      const [swipe, another] = scrollStrokes(screen, input.at, input.direction, input.pages);
      if (swipe?.kind !== "swipe" || another) {
        throw unsupported("the Simulator's window scrolls one page at a time", "Leave out amount.");
      }
      return { kind: "drag", from: aim({ point: swipe.from }), to: aim({ point: swipe.to }), duration: swipe.ms };
    }
    case "press": {
      if (input.chords.some(({ modifiers }) => modifiers.some((modifier) => HOST_MODIFIERS.includes(modifier)))) {
        throw unsupported("that shortcut would go to Simulator.app, not to the device", "Ask the user to install AXe.");
      }
      const chords = input.chords.map((chord): typeof chord =>
        chord.key === "home" ? { key: "h", modifiers: ["cmd", "shift"] } : chord,
      );
      return { ...input, chords, node: input.node && original(input.node) };
    }
    case "type":
    case "submit":
      return { ...input, node: input.node && original(input.node) };
    case "choose":
      return { ...input, node: original(input.node), option: original(input.option) };
    case "toggle":
    case "number":
    case "reveal":
    case "act":
      return { ...input, node: original(input.node) };
    default:
      throw unsupported(`a device's screen takes no ${input.kind} input`, "Use click, type, press, scroll or drag.");
  }
}
