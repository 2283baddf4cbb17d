/** Tells the user's editors when a call is refused for want of a system permission, which only the user can give. */
import { GRANTS, permissionMissing } from "../../src/protocol/permissions.ts";
import type { Peer } from "../../src/shared/peer.ts";
import type { Runner } from "../engine/runner.ts";
import type { UserService } from "./connection.ts";

export function permissionNotices(runner: Runner): UserService {
  const editors = new Set<Peer>();
  runner.add({
    finished({ session }, { code, summary }) {
      const grant = code === "permission" && GRANTS.find((name) => summary.includes(`${name} permission`));
      if (!grant) return;
      for (const editor of editors) editor.notify(permissionMissing, { client: session.client, grant });
    },
  });
  return (peer, { role }) => {
    if (role !== "user") return;
    editors.add(peer);
    void peer.closed.then(() => editors.delete(peer));
  };
}
