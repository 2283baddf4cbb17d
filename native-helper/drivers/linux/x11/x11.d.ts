/** The part of the untyped `x11` package that the driver uses. Requests are called by name through `Server`. */
declare module "x11" {
  import type { EventEmitter } from "node:events";
  import type { Socket } from "node:net";

  export interface XEvent {
    name?: string;
    wid?: number;
    atom?: number;
    state?: number;
    damage?: number;
    message_type?: number;
    data?: number[];
    time?: number;
    requestor?: number;
    window?: number;
    owner?: number;
    selection?: number;
    target?: number;
    property?: number;
  }

  export interface XClient extends EventEmitter {
    stream?: Socket;
    screenNum: number | string;
    atoms: Record<string, number>;
    atom_names: Record<number, string>;
    seq_num: number;
    pack_stream: { put(request: Buffer): void; submit(): void };
    AllocID(): number;
    ReleaseID(id: number): void;
    require(name: string, callback: (error: Error | null, extension: object) => void): void;
  }

  export interface XDisplay {
    client: XClient;
    screen: { root: number }[];
    min_keycode: number;
    max_keycode: number;
    resource_base: number;
    resource_mask: number;
  }

  const x11: {
    createClient(options: object, callback: (error: Error | undefined, display: XDisplay) => void): XClient;
    keySyms: Record<string, { code: number; description?: string }>;
    eventMask: Record<
      "PropertyChange" | "StructureNotify" | "SubstructureNotify" | "SubstructureRedirect" | "VisibilityChange",
      number
    >;
  };
  export default x11;
}
