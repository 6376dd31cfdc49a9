'use strict';

// Builds the executable from the sources in this package. npm runs it when installing from git.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { BUILT_HERE, EXECUTABLE } = require('./binary');

const root = path.dirname(__dirname);
// npm builds in a fresh clone, twice, so the compiled crates have to outlive it.
const lasting = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'runform', 'target');
const own = path.join(root, 'target');
const target = path.resolve(process.env.CARGO_TARGET_DIR ?? (fs.existsSync(own) ? own : lasting));

const built = spawnSync('cargo', ['build', '--release', '--locked', '--target-dir', target], { cwd: root, stdio: 'inherit' });
if (built.status !== 0) {
  if (built.error) console.error(`runform: cannot run cargo (${built.error.message}). Install Rust from https://rustup.rs`);
  process.exit(1);
}
fs.mkdirSync(path.dirname(BUILT_HERE), { recursive: true });
fs.rmSync(BUILT_HERE, { force: true });
fs.copyFileSync(path.join(target, 'release', EXECUTABLE), BUILT_HERE);
