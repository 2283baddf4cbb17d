declare module "dbus-native/lib/message.js" {
  import type { Message } from "dbus-native";

  export function marshall(message: Message): Buffer;
  export function unmarshall(bytes: Buffer): Message;
}

declare module "dbus-native/lib/marshall.js" {
  export default function marshall(signature: string, values: unknown[]): Buffer;
}
