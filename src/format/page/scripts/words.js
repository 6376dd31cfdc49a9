// Numbers, times and names, spelt as the plain HTML spells them.

/** @param {number} value */
export function spellNumber(value) {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** @param {number} count @param {string} noun */
export function plural(count, noun) {
  return `${spellNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} millis */
export function spellDuration(millis) {
  const seconds = Math.floor(millis / 1000);
  const padded = (/** @type {number} */ value) => String(Math.floor(value)).padStart(2, '0');
  if (seconds < 1) return `${Math.floor(millis)} ms`;
  if (seconds < 60) return `${seconds}.${Math.floor((millis % 1000) / 100)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${padded(seconds % 60)} s`;
  return `${Math.floor(seconds / 3600)} h ${padded((seconds % 3600) / 60)} min`;
}

/** @param {number} epochMillis @param {{ seconds?: boolean }} [options] */
export function spellTime(epochMillis, { seconds = false } = {}) {
  const time = new Date(epochMillis).toJSON() ?? '';
  return `${time.slice(0, seconds ? 19 : 16).replace('T', ' ')} UTC`;
}

/** @param {number} bytes */
export function spellSize(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${Math.floor(bytes / 1000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** @param {Place} place */
export function spellPlace({ file, line }) {
  return line ? `${file}:${line}` : file;
}

/** Joins the parts that there are. @param {(string | false | null | undefined)[]} parts */
export function dotted(...parts) {
  return parts.filter(Boolean).join(' · ');
}

/** @param {Test} test */
export function ownTitle(test) {
  return test.repeat ? `${test.title} (repeat ${test.repeat + 1})` : test.title;
}

/** @param {Test} test */
export function fullTitle(test) {
  return [...(test.groups ?? []), ownTitle(test)].join(' › ');
}

/** Where a test is, and what tells it from others of its title. @param {Test} test */
export function whereabouts(test) {
  return dotted(spellPlace(test), test.suite, test.project, test.environment);
}

/** @param {Source} source */
export function sourceName({ suite, environment, shard }) {
  return dotted(suite, environment, shard && `shard ${shard.current} of ${shard.total}`);
}
