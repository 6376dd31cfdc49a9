// Makes the npm tarballs of a release: one for each platform's executable, and `runform`, which depends on them.
//
// Usage: node .ci/pack.mjs OUT linux-x64=target/release/runform [darwin-arm64=... ...]

import { execSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const repository = fileURLToPath(new URL('..', import.meta.url));
const [out, ...executables] = process.argv.slice(2);
const { version, license, ...manifest } = JSON.parse(fs.readFileSync(path.join(repository, 'package.json'), 'utf8'));

function pack(fields, files) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'runform-pack-'));
  const filter = source => source !== path.join(repository, 'js-shim', 'native');
  for (const [name, source] of Object.entries(files)) fs.cpSync(source, path.join(folder, name), { recursive: true, filter });
  fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ ...fields, version, license }, null, 2));
  const tarball = execSync('npm pack --silent', { cwd: folder, encoding: 'utf8' }).trim();
  fs.cpSync(path.join(folder, tarball), path.join(out, tarball));
  fs.rmSync(folder, { recursive: true });
  console.log(path.join(out, tarball));
}

const own = names => Object.fromEntries(names.map(name => [name, path.join(repository, name)]));
const optionalDependencies = {};
for (const [platform, executable] of executables.map(argument => argument.split('='))) {
  const [system, cpu] = platform.split('-');
  const name = `runform-${platform}`;
  // CI artifacts lose their permissions.
  fs.chmodSync(executable, 0o755);
  const fields = { name, description: `Runform's executable for ${platform}`, os: [system], cpu: [cpu], preferUnplugged: true };
  pack(fields, { [system === 'win32' ? 'runform.exe' : 'runform']: executable, ...own(['LICENSE']) });
  optionalDependencies[name] = version;
}
// Without scripts, so that installing it runs nothing.
pack({ ...manifest, scripts: undefined, devDependencies: undefined, optionalDependencies }, own([...manifest.files, 'README.md', 'LICENSE']));
