import { join } from "node:path";
import { hasMacHelper, macUser } from "../../client/macos.ts";
import { installService, uninstallService } from "../../client/macos-service.ts";
import { Problem } from "../../protocol/errors.ts";
import { defaultHome, prepareHome } from "../../shared/home.ts";
import { print } from "../shell.ts";
import type { Command } from "./command.ts";
import { stop } from "./control.ts";

export const service: Command = {
  usage: "install|uninstall",
  summary: "Start the helper at login on a Mac, or stop doing so",
  async run(words, client) {
    const action = words.join(" ");
    if (action !== "install" && action !== "uninstall") throw new Problem("bad-arguments", "give install or uninstall");
    if (process.platform !== "darwin") {
      throw new Problem("unsupported", "the login service is for macOS", {
        next: "Here the helper starts with the first call.",
      });
    }
    if (action === "uninstall") {
      await uninstallService(macUser());
      print("The helper no longer starts at login.");
      return 0;
    }
    const bin = join(import.meta.dirname, "..", "bin");
    if (!hasMacHelper(bin)) {
      throw new Problem("unsupported", "this build has no Deskhand Helper.app", {
        next: "Use the deskhand command of the installed extension.",
      });
    }
    // The service's helper would leave at once if another served the home.
    await stop.run([], client);
    await installService(bin, prepareHome(defaultHome()), macUser());
    print("The helper is running, and starts at login from now on.");
    return 0;
  },
};
