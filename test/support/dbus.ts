import { sessionBus } from "dbus-native";

export function connect(busAddress: string) {
  const bus = sessionBus({ busAddress, plainValues: true });
  bus.connection.on("error", () => {});
  const call = (
    destination: string,
    path: string,
    iface: string,
    member: string,
    signature?: string,
    body?: unknown[],
  ) =>
    new Promise<any[]>((resolve, reject) =>
      bus.invoke({ destination, path, interface: iface, member, signature, body }, (error, ...values) =>
        error ? reject(error) : resolve(values),
      ),
    );
  return { bus, call, end: () => bus.connection.end() };
}
