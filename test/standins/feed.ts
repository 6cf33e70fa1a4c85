/** Tells listeners and waiters about things as they happen. */
export function createFeed() {
  const listeners = new Set();
  const timers = new Set();

  function subscribe(listener) {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  return {
    subscribe,

    publish(item) {
      for (const listener of [...listeners]) listener(item);
    },

    /** The first match among `past`, or else the first to be published. `explain` words the timeout. */
    async first({ past, predicate, timeoutMs, explain }) {
      const known = past.find((item) => predicate(item));
      if (known) return known;
      // Made now, so that its stack points at the caller and not at a timer.
      const timeout = new Error();
      return new Promise((resolve, reject) => {
        const finish = (settle, value) => {
          clearTimeout(timer);
          timers.delete(timer);
          unsubscribe();
          settle(value);
        };
        const timer = setTimeout(() => finish(reject, Object.assign(timeout, { message: explain() })), timeoutMs);
        timers.add(timer);
        const unsubscribe = subscribe((item) => {
          try {
            if (predicate(item)) finish(resolve, item);
          } catch (error) {
            finish(reject, error);
          }
        });
      });
    },

    /** Waiters stay pending: rejecting them would fail whichever test runs next. */
    close() {
      for (const timer of timers) clearTimeout(timer);
      listeners.clear();
    },
  };
}

export const preciseNow = () => performance.timeOrigin + performance.now();
