// Reads the blocks of base64 that `../blocks.rs` put into the page.

/** @param {string} name */
export function blockText(name) {
  return document.getElementById(`block-${name}`)?.textContent ?? undefined;
}

/** @param {string} name */
export async function inflateBlock(name) {
  const base64 = blockText(name);
  if (base64 === undefined) throw new Error('part of the file is missing');
  // Not through Blob and Response: each of their steps would queue behind the parsing of the rest of the page.
  const { readable, writable } = new DecompressionStream('deflate');
  const [reader, writer, decoder] = [readable.getReader(), writable.getWriter(), new TextDecoder()];
  const read = async () => {
    let text = '';
    for (let chunk; !(chunk = await reader.read()).done;) text += decoder.decode(chunk.value, { stream: true });
    return text;
  };
  const [text] = await Promise.all([read(), writer.write(decodeBase64(base64)), writer.close()]);
  return text;
}

/** Resolves once a block behind the script has arrived whole, or never will. @param {string} name */
export function blockArrival(name) {
  const isPending = document.readyState === 'loading' && !document.getElementById(`block-${name}`)?.nextSibling;
  return new Promise(resolve =>
    isPending ? document.addEventListener('DOMContentLoaded', resolve) : resolve(undefined),
  );
}

/** @param {string} base64 */
function decodeBase64(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}
