/** Notices a server that has stopped answering while its socket stays open. */

const INTERVAL_MS = 2000;
/**
 * Unanswered pings before the server counts as hung. Pings are counted, not seconds, since a hidden tab's timers run
 * late. The limit doubles after each alarm, so that a large snapshot can get through a slow link.
 */
const MISSED_PINGS = { first: 4, max: 32 };

export class Heartbeat {
  #limit = MISSED_PINGS.first;

  /**
   * @param {WebSocket} socket
   * @param {AbortSignal} signal Ends the watch.
   * @param {() => void} onSilence
   */
  watch(socket, signal, onSilence) {
    let [missed, unsent] = [0, 0];
    socket.addEventListener('message', () => (missed = 0));
    const timer = setInterval(() => {
      // A ping waits behind a large paste that is still going out.
      if (socket.bufferedAmount < unsent) missed = 0;
      unsent = socket.bufferedAmount;
      if (missed++ < this.#limit) {
        if (socket.readyState === WebSocket.OPEN) socket.send('{"type":"ping"}');
        return;
      }
      this.#limit = Math.min(2 * this.#limit, MISSED_PINGS.max);
      onSilence();
    }, INTERVAL_MS);
    signal.addEventListener('abort', () => clearInterval(timer));
  }

  notePong() {
    this.#limit = MISSED_PINGS.first;
  }
}
