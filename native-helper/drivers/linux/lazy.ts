/** Something that is connected on first use, and again after it was lost. */
export class Lazy<T extends { open: boolean; close(): void }> {
  readonly #connect: () => Promise<T>;
  #current: Promise<T> | undefined;

  constructor(connect: () => Promise<T>) {
    this.#connect = connect;
  }

  async get(): Promise<T> {
    this.#current ??= this.#connect();
    const attempt = this.#current;
    const forget = (): void => {
      if (this.#current === attempt) this.#current = undefined;
    };
    const connection = await attempt.catch((error: unknown) => {
      forget();
      throw error;
    });
    if (connection.open) return connection;
    forget();
    return this.get();
  }

  close(): void {
    this.#current?.then((connection) => connection.close()).catch(() => {});
    this.#current = undefined;
  }
}
