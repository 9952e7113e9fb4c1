// Calls and streams of the daemon that served the page.

/** Posts a message, and returns the answer. Throws the daemon's own words. */
export async function post(path, message = {}) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(message) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/**
 * Follows a stream for good, and reconnects when it ends or falls silent. `onLost` is called each
 * time. Returns a function that makes it connect again at once.
 */
export function follow(path, onMessage, onLost) {
  const silenceMs = 3000;
  let socket;
  let timer;
  function connect() {
    if (socket) {
      socket.onclose = socket.onmessage = null;
      socket.close();
    }
    socket = new WebSocket(location.origin.replace("http", "ws") + path());
    socket.onclose = retry;
    socket.onmessage = (event) => {
      after(silenceMs, retry);
      onMessage(JSON.parse(event.data));
    };
    after(silenceMs, retry);
  }
  function retry() {
    socket.onclose = socket.onmessage = null;
    onLost();
    after(300, connect);
  }
  function after(ms, action) {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  }
  connect();
  return connect;
}
