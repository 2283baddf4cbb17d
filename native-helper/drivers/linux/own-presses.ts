/** No desktop marks the presses that Deskhand makes, so each is noted as it is sent and struck off when it is heard. */

/** The desktop makes an event of each request in turn, or never, as for a key that is down already. */
const ECHO_MS = 1000;

export class OwnPresses {
  #sent: string[] = [];
  #lastAt = 0;

  note(what: string): void {
    this.#forgetUnheard();
    this.#sent.push(what);
    this.#lastAt = performance.now();
  }

  /** Whether a press that has been heard is one of these. */
  strike(what: string): boolean {
    this.#forgetUnheard();
    const index = this.#sent.indexOf(what);
    if (index < 0) return false;
    this.#sent.splice(index, 1);
    this.#lastAt = performance.now();
    return true;
  }

  #forgetUnheard(): void {
    if (performance.now() - this.#lastAt > ECHO_MS) this.#sent = [];
  }
}
