/** Android's commands, as its sources have them behave, over a `Handset`. */
import { setTimeout as delay } from "node:timers/promises";
import { Handset, SHOP, type Widget } from "./app.ts";
import type { Program, Reply } from "./programs.ts";

/** Pixels per point. */
const DENSITY = 3;
const KEYBOARD_TOP = 560;

export const GBOARD = "com.google.android.inputmethod.latin/com.android.inputmethod.latin.LatinIME";
export const ADB_KEYBOARD = "com.android.adbkeyboard/.AdbIME";
const KEYS = { DEL: "backspace", FORWARD_DEL: "delete", MOVE_END: "end" };
const CLASSES = { text: "TextView", button: "Button", field: "EditText", password: "EditText", switch: "Switch" };
const FLAGS = "checkable checked clickable focusable focused scrollable long-clickable password selected".split(" ");

export function xmlNode(attributes: Record<string, unknown>, children = ""): string {
  const defaults = { text: "", "resource-id": "", class: "android.view.View", package: SHOP, "content-desc": "" };
  const flags = Object.fromEntries(FLAGS.map((flag) => [flag, false]));
  const all = { index: 0, ...defaults, ...flags, enabled: true, bounds: "[0,0][1200,2400]", ...attributes };
  const entities = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  const escaped = (value) => String(value).replace(/[&<>"]|[^ -~]/gu, (c) => entities[c] ?? `&#${c.codePointAt(0)};`);
  const written = Object.entries(all).map(([name, value]) => ` ${name}="${escaped(value)}"`);
  return `<node${written.join("")}${children ? `>${children}</node>` : " />"}`;
}

export function xmlDump(nodes: string): string {
  return `<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="0">${nodes}</hierarchy>`;
}

function record(index: number, window: string, owner: string, type = "BASE_APPLICATION", visible = true): string {
  return `  Window #${index} ${window}:
    mDisplayId=0 rootTaskId=1
    mOwnerUid=10200 showForAllUsers=false package=${owner} appop=NONE
    mAttrs={(0,0)(fillxfill) sim={adjust=pan} ty=${type} fmt=TRANSLUCENT
    mHasSurface=true isReadyForDisplay()=${visible}
    isVisible=${visible}\n`;
}

export class AndroidSystem {
  readonly phone = new Handset();
  sdk = 36;
  booted = true;
  locked = false;
  awake = true;
  /** A soft keyboard comes up with the focus. */
  keyboard = false;
  folds = false;
  /** The other half of a split screen. */
  beside: string | undefined;
  /** A dump waits ten seconds for the screen to stand still. */
  moving = false;
  /** A debug build's library has added a launcher activity. */
  twoLaunchers = false;
  workProfile = false;
  banner = false;
  /** Until when a toast of the app in front shows. */
  toastUntil = 0;
  /** Of a toast that the system draws, which unlike one with a view of its own has its text in the queue. */
  toastText: string | undefined;
  log: { pid: number; priority: string; tag: string; text: string; crash?: true }[] = [];
  keyboards = { installed: [GBOARD], enabled: [GBOARD], current: GBOARD };
  /** Served in place of the handset's own screen. */
  hierarchy: string | undefined;
  /** Runs ahead of a program, and answers for it if it returns something. */
  before: Record<string, (args: string[]) => Reply | Promise<Reply>> = {};
  readonly emulator: boolean;

  constructor(emulator: boolean) {
    this.emulator = emulator;
  }

  reset() {
    const { phone } = this;
    Object.assign(this, new AndroidSystem(this.emulator), { phone });
    phone.reset();
  }

  #bounds({ x, y, width, height }: Widget["box"], top = 0): string {
    const bottom = Math.min(y + height, this.phone.size.height);
    const [a, b, c, d] = [x, Math.max(y, top), x + width, bottom].map((value) => Math.round(value * DENSITY));
    return `[${a},${b}][${c},${d}]`;
  }

  #dump(): string {
    const { phone } = this;
    const node = (kind: string, attributes, children = "") =>
      xmlNode(
        { class: kind.includes(".") ? kind : `android.widget.${kind}`, package: phone.front, ...attributes },
        children,
      );
    const widgets = phone.widgets().filter(({ box }) => box.y < phone.size.height);
    const plain = widgets
      .filter(({ kind }) => kind !== "row")
      .map((widget) => {
        const { kind, id, label, box } = widget;
        const field = kind === "field" || kind === "password";
        return node(CLASSES[kind], {
          text: (field && phone.shown(widget)) || label,
          "resource-id": id ? `${SHOP}:id/${id}` : "",
          checkable: kind === "switch",
          checked: kind === "switch" && phone.terms,
          clickable: kind !== "text",
          enabled: !widget.disabled,
          focused: field && phone.focus === id,
          password: kind === "password",
          bounds: this.#bounds(box),
          ...(this.sdk >= 36 && { hint: field ? label : "" }),
        });
      });
    const rows = widgets
      .filter(({ kind, box }) => kind === "row" && box.y + box.height > 100)
      .map(({ label, box }) => {
        const bounds = this.#bounds(box, 100);
        return node("LinearLayout", { clickable: true, bounds }, node("TextView", { text: label, bounds }));
      });
    const whole = { x: 0, y: 0, ...phone.size };
    const listed = { scrollable: true, bounds: this.#bounds(whole, 100) };
    const list = rows.length > 0 ? node("androidx.recyclerview.widget.RecyclerView", listed, rows.join("")) : "";
    return xmlDump(node("FrameLayout", { bounds: this.#bounds(whole) }, plain.join("") + list));
  }

  #dumpsys([service, part]: string[]): string {
    const { front, size, focus } = this.phone;
    const [width, height] = [size.width * DENSITY, size.height * DENSITY];
    const window = `Window{${Buffer.from(front).toString("hex").slice(-7)} u0 ${front}/${front}.Main}`;
    if (service === "notification") {
      const toast = (from: string, text: string) =>
        `    TextToastRecord{5f6 4100:${from}/u0a214 isSystemToast=false token=android.os.BinderProxy@e96677e text=${text} duration=0}\n`;
      const queued = Date.now() < this.toastUntil && this.toastText;
      return `Current Notification Manager state:\n${queued ? `  Toast Queue:\n${toast(front, queued)}${toast("com.private.diary", "Private")}` : ""}`;
    }
    if (service === "display") {
      const viewport = (id: number, panel: string) =>
        `DisplayViewport{type=INTERNAL, valid=true, displayId=${id}, uniqueId='local:${panel}'}`;
      return `  mViewports=[${this.folds ? `${viewport(3, "4601")}, ` : ""}${viewport(0, "4602")}]\n`;
    }
    const ime =
      this.keyboard && focus
        ? `[0,${KEYBOARD_TOP * DENSITY}][${width},${height}] visible=true`
        : "[0,0][0,0] visible=false";
    return {
      displays: `  Display: mDisplayId=0 rootTasks=2
    init=1200x2400 480dpi cur=${width}x${height} app=${width}x${height} rng=1200x1128-2400x2328
  mCurrentFocus=${window}
    mAwake=${this.awake} mScreenOnEarly=true mScreenOnFully=true
    mShowingDream=false mDreamingLockscreen=${this.locked}
        InsetsSource id=3 type=ime frame=${ime} flags=\n`,
      policy: `    KeyguardStateMonitor\n      mIsShowing=${this.locked}\n`,
      windows: [
        record(0, "Window{1b2 u0 StatusBar}", "com.android.systemui", "STATUS_BAR"),
        record(1, window, front),
        record(2, "Window{2c3 u0 Other}", this.beside ?? "com.android.settings", "BASE_APPLICATION", !!this.beside),
        record(3, "Window{3d4 u0 NotificationShade}", "com.android.systemui", "2040", this.banner),
        `    touchable region=SkRegion((0,0,1200,128)${this.banner ? "(40,128,1160,460)" : ""})\n`,
        Date.now() < this.toastUntil ? record(4, "Window{4e5 u0 Toast}", front, "TOAST") : "",
      ].join(""),
    }[part];
  }

  #input([command, ...args]: string[]): Reply {
    const { phone } = this;
    const [x, y, toX, toY] = args.map((value) => Number(value) / DENSITY);
    const keys = args
      .map((code) => /^KEYCODE_(\w+)$/.exec(code)?.[1] ?? "")
      .map((key) => KEYS[key] ?? key.toLowerCase());
    if (command === "tap" && this.keyboard && phone.focus && y >= KEYBOARD_TOP) phone.write("g");
    else if (command === "tap") phone.touch(x, y);
    else if (command === "swipe") phone.swipe(x, y, toX, toY, Number(args[4]));
    else if (command === "draganddrop") phone.events.push(`drag ${args.join(" ")}`);
    else if (command === "keyevent" && keys[0] === "wakeup") this.awake = true;
    else if (command === "keyevent") for (const key of keys) phone.key(key);
    else if (command === "keycombination" && this.sdk >= 31) phone.key(keys.join("+").replace("ctrl_left+end", "end"));
    else if (command !== "text") return `Unknown command: ${command}\nUsage: input [<source>] <command> [<arg>...]\n`;
    else if (/[^ -~\n\t]/.test(args[0])) return { err: "java.lang.NullPointerException\n", code: 255 };
    else phone.write(args[0].replaceAll("%s", " "));
  }

  #ime([command, ...args]: string[]): Reply {
    const { keyboards } = this;
    if (command === "list") return `${(args.includes("-a") ? keyboards.installed : keyboards.enabled).join("\n")}\n`;
    if (command === "enable") keyboards.enabled.push(args[0]);
    else if (command === "disable") keyboards.enabled = keyboards.enabled.filter((each) => each !== args[0]);
    else if (keyboards.enabled.includes(args[0])) keyboards.current = args[0];
    else return { err: `Unknown input method ${args[0]} cannot be selected for user #0\n`, code: 255 };
  }

  /** The package that takes an intent. */
  #resolve(args: string[]): string | undefined {
    if (!args.includes("-d")) return [...this.phone.installed.keys()].find((id) => args.at(-1)?.split("/")[0] === id);
    return /^(https?|shop):/.test(args[args.indexOf("-d") + 1]) ? SHOP : undefined;
  }

  /** A stand-in package holds only its own name. */
  #install(args: string[], name: string): Reply {
    const { installed } = this.phone;
    if (!/^[a-z.]+$/.test(name)) return "Failure [INSTALL_PARSE_FAILED_NOT_APK: Failed to parse base.apk]\n";
    if (installed.has(name) && args.includes("-R")) return `Failure [INSTALL_FAILED_ALREADY_EXISTS: ${name}]\n`;
    installed.set(name, (installed.get(name) ?? 0) + 1);
    return "Success\n";
  }

  programs(): Record<string, Program> {
    const { phone } = this;
    const programs: Record<string, Program> = {
      getprop: ([name]) =>
        `${{ "ro.build.version.sdk": this.sdk, "sys.boot_completed": this.booted ? 1 : "", "ro.boot.qemu": this.emulator ? 1 : "" }[name] ?? ""}\n`,
      dumpsys: (args) => this.#dumpsys(args),
      uiautomator: ([, file]) =>
        this.moving
          ? delay(10_000, "ERROR: could not get idle state.\n", { ref: false })
          : `${this.hierarchy ?? this.#dump()}UI hierchary dumped to: ${file}\n`,
      settings: () => `${this.keyboards.current}\n`,
      pidof: ([name]) => (name === phone.front ? `${name === SHOP ? 4100 : 4200}\n` : { code: 1 }),
      logcat: (args) =>
        this.log
          .filter(({ pid, crash }) => (args.includes("crash") ? crash : args.includes(`--pid=${pid}`)))
          .flatMap(({ pid, priority, tag, text }, at) =>
            text
              .split("\n")
              .map(
                (line) => `         ${1_700_000_000 + at}.250  ${pid}  ${pid} ${priority} ${tag.padEnd(8)}: ${line}\n`,
              ),
          )
          .join(""),
      ime: (args) => this.#ime(args),
      input: (args) => this.#input(args),
      screencap: (args) => (this.folds && args[2] !== "4602" ? "Failed to take screenshot\n" : phone.picture(DENSITY)),
      pm: (args) =>
        this.workProfile && args[args.indexOf("--user") + 1] !== "0"
          ? { err: "java.lang.SecurityException: Shell does not have permission to access user 10\n", code: 255 }
          : [["android", 0], ...phone.installed]
              .map(([id, n]) => `package:/data/app/~~${n}==/${id}-a==/base.apk=${id}\n`)
              .join(""),
      cmd: (args, stdin) => {
        if (args[1] === "install") return this.#install(args, stdin);
        const id = this.#resolve(args);
        const two = this.twoLaunchers && !args.includes("-d");
        if (args[1] === "query-activities") {
          const names = [...(two ? ["leakcanary.internal.activity.LeakLauncherActivity"] : []), ".Main$Inner"];
          const listed = names.map(
            (name, at) => `  Activity #${at}:\n    priority=0 match=0x108000\n    ${id}/${name}\n`,
          );
          return id ? `${names.length} activities found:\n${listed.join("")}` : "No activities found\n";
        }
        if (id && two) return "priority=0 match=0x0\nandroid/com.android.internal.app.ResolverActivity\n";
        return id ? `priority=0 preferredOrder=0 match=0x108000\n${id}/.Main$Inner\n` : "No activity found\n";
      },
      am: (args) => {
        if (args[0] === "get-current-user") return "0\n";
        if (args[0] === "broadcast") {
          const heard = args.includes("ADB_INPUT_B64") && this.keyboards.current === ADB_KEYBOARD;
          if (heard) phone.write(Buffer.from(args.at(-1), "base64").toString());
          return "Broadcasting: Intent { act=ADB_INPUT_B64 (has extras) }\nBroadcast completed: result=0\n";
        }
        const id = this.#resolve(args);
        if (!id) return "Starting: Intent { }\nError: Activity not started, unable to resolve Intent { }\n";
        if (args.includes("-d")) phone.urls.push(...args.slice(args.indexOf("-d") + 1));
        phone.front = id;
        return `Starting: Intent { dat=${args.at(-1)} }\nStatus: ok\nComplete\n`;
      },
    };
    const hooked =
      (name: string): Program =>
      async (args, stdin) =>
        (await this.before[name]?.(args)) ?? programs[name](args, stdin);
    return Object.fromEntries(Object.keys(programs).map((name) => [name, hooked(name)]));
  }
}
