'use strict';

const fs = require('node:fs');
const path = require('node:path');

const EXECUTABLE = process.platform === 'win32' ? 'runform.exe' : 'runform';
const PLATFORM_PACKAGE = `runform-${process.platform}-${process.arch}`;
const BUILT_HERE = path.join(__dirname, 'native', EXECUTABLE);

/** The Rust executable: `RUNFORM_BINARY`, else this platform's package, else one built from the shipped sources. */
function findBinary() {
  if (process.env.RUNFORM_BINARY) return process.env.RUNFORM_BINARY;
  try {
    return require.resolve(`${PLATFORM_PACKAGE}/${EXECUTABLE}`);
  } catch {
    if (fs.existsSync(BUILT_HERE)) return BUILT_HERE;
    const build = `node "${path.join(__dirname, 'build.js')}"`;
    throw new Error(`the executable is missing. Install the package ${PLATFORM_PACKAGE}, or build it with Rust: ${build}`);
  }
}

module.exports = { findBinary, BUILT_HERE, EXECUTABLE };
