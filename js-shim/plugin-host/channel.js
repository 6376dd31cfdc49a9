// Lines of JSON to and from the binary. Both ways are synchronous, since a plug-in's query calls are.
'use strict';

const fs = require('node:fs');

/** @type {{ root: string, binary: string | null, timeout: number, mark: string }} */
const setup = JSON.parse(process.argv[2]);

const pause = new Int32Array(new SharedArrayBuffer(4));
let unread = Buffer.alloc(0);

/**
 * A plug-in that touches `process.stdin` makes the pipe non-blocking.
 * @param {() => number} transfer
 */
function whenReady(transfer) {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      const { code } = /** @type {NodeJS.ErrnoException} */ (error);
      if (code === 'EOF' || code === 'EPIPE') end();
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(pause, 0, 0, 1);
    }
  }
}

/** The binary has gone. Exit handlers and other threads must not keep this process alive. */
function end() {
  process.kill(process.pid, 'SIGKILL');
}

/** @returns {any} */
function receive() {
  const parts = [];
  let lineEnd;
  while ((lineEnd = unread.indexOf('\n')) < 0) {
    parts.push(unread);
    const chunk = Buffer.allocUnsafe(1 << 16);
    unread = chunk.subarray(0, whenReady(() => fs.readSync(0, chunk)));
    if (unread.length === 0) end();
  }
  parts.push(unread.subarray(0, lineEnd));
  unread = unread.subarray(lineEnd + 1);
  return JSON.parse(Buffer.concat(parts).toString());
}

/** @param {object} message */
function send(message) {
  // Half of a surrogate pair, as cutting a text leaves it, is no character, and the binary would refuse it.
  const json = JSON.stringify(message).replace(/\\(?:\\|ud[89a-f][0-9a-f]{2})/g, (escape) =>
    escape.length > 2 ? '\\ufffd' : escape,
  );
  const bytes = Buffer.from(`${setup.mark}${json}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += whenReady(() => fs.writeSync(1, bytes, sent));
}

/**
 * Waits for the binary's answer to a question.
 * @param {string} ask
 * @param {object} [details]
 * @returns {any}
 */
function ask(ask, details) {
  send({ question: { ask, ...details } });
  const answer = receive();
  if ('Err' in answer) throw new Error(answer.Err);
  return answer.Ok;
}

module.exports = { setup, receive, send, ask };
