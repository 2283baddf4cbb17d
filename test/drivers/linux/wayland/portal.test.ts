/** Version 2 of the RemoteDesktop portal, which remembers consent. Debian 12 has version 1, so this is a stand-in. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sessionBus } from "dbus-native";
import { expect, onTestFinished, test, vi } from "vitest";
import { withCall } from "../../../../native-helper/call.ts";
import { Portal } from "../../../../native-helper/drivers/linux/wayland/portal.ts";
import { startDesktop } from "../../../support/desktop.ts";

const PATH = "/org/freedesktop/portal/desktop";

/** Each token is good once, a session is persisted only if asked, and a malformed token is an error. */
async function startPortal(busAddress: string) {
  const bus = sessionBus({ busAddress, plainValues: true });
  onTestFinished(() => void bus.connection.end());
  const seen = { dialogs: 0, issued: 0 };
  let selected: { persist_mode?: number; restore_token?: string } = {};
  bus.connection.removeAllListeners("message");
  bus.connection.on("message", ({ type, member, serial, sender: destination, body = [] }) => {
    if (type !== 1) return;
    const send = (message: object) => bus.connection.message({ serial: serial + 1000, destination, ...message });
    if (member === "Get") return send({ type: 2, replySerial: serial, signature: "v", body: [["u", 2]] });
    const options = body.at(-1);
    if (member === "SelectDevices") selected = options;
    if (member === "SelectDevices" && /\W/.test(options.restore_token ?? ""))
      return send({ type: 3, replySerial: serial, errorName: "org.freedesktop.portal.Error.InvalidArgument" });
    const results: unknown[] = member === "CreateSession" ? [["session_handle", ["s", `${PATH}/session/a/b`]]] : [];
    if (member === "Start") {
      if (selected.restore_token !== `token${seen.issued}`) seen.dialogs++;
      results.push(["devices", ["u", 3]]);
      if (selected.persist_mode === 2) results.push(["restore_token", ["s", `token${++seen.issued}`]]);
    }
    const path = `${PATH}/request/a/${options.handle_token}`;
    send({ type: 2, replySerial: serial, signature: "o", body: [path] });
    send({
      type: 4,
      path,
      interface: "org.freedesktop.portal.Request",
      member: "Response",
      signature: "ua{sv}",
      body: [0, results],
    });
  });
  await new Promise((resolve) => {
    bus.connection.on(
      "message",
      ({ member, body }) => member === "NameAcquired" && !body[0].startsWith(":") && resolve(0),
    );
    bus.requestName("org.freedesktop.portal.Desktop", 0, () => {});
  });
  return seen;
}

test("the user is asked once, and again only after the token was damaged", async () => {
  const desktop = await startDesktop();
  onTestFinished(() => desktop.stop());
  vi.stubEnv("DBUS_SESSION_BUS_ADDRESS", desktop.env.DBUS_SESSION_BUS_ADDRESS);
  onTestFinished(() => void vi.unstubAllEnvs());
  const seen = await startPortal(desktop.env.DBUS_SESSION_BUS_ADDRESS);
  const file = join(desktop.env.DESKTOP_DIR, "token");
  const session = () => {
    const portal = new Portal(file);
    return withCall(20_000, (call) => portal.engage(call)).finally(() => portal.close());
  };
  for (let run = 0; run < 3; run++) await session();
  expect(seen).toEqual({ dialogs: 1, issued: 3 });
  writeFileSync(file, "not a token");
  await expect(session()).rejects.toMatchObject({ code: "unavailable" });
  await session();
  expect(seen).toEqual({ dialogs: 2, issued: 4 });
});
