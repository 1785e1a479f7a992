/**
 * Packs the npm packages, with the version in Cargo.toml. It publishes nothing.
 *
 *     node pack.js OUT FOLDER   this platform's package, of the program and the licences in FOLDER
 *     node pack.js OUT          the `pwsh-terminal` package that starts it, and server.json
 */

import { execSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';

/** Those that the release workflow builds. */
const PLATFORMS = ['win32-x64', 'darwin-arm64', 'darwin-x64', 'linux-x64', 'linux-arm64'];
const PROGRAM = process.platform === 'win32' ? 'pwsh-terminal.exe' : 'pwsh-terminal';
/** What else a build needs beside it. */
const COMPANIONS = /^(conpty\.dll|OpenConsole\.exe|.*-LICENSES\.txt)$/;

const here = import.meta.dirname;
const root = join(here, '..', '..');
const version = /^version = "(.+)"/m.exec(readFileSync(join(root, 'Cargo.toml'), 'utf8'))?.[1];
const launcher = JSON.parse(readFileSync(join(here, 'package.json'), 'utf8'));

/**
 * @param {object} manifest
 * @param {string[]} files
 * @param {string} out
 */
function pack(manifest, files, out) {
  const stage = mkdtempSync(join(tmpdir(), 'pwsh-terminal-npm-'));
  try {
    for (const file of [...files, join(root, 'LICENSE')]) {
      cpSync(file, join(stage, basename(file)), { recursive: true, dereference: true });
      if (basename(file) === PROGRAM) chmodSync(join(stage, PROGRAM), 0o755);
    }
    writeFileSync(join(stage, 'package.json'), JSON.stringify({ ...manifest, version }, null, 2));
    const env = { ...process.env, npm_config_pack_destination: out, npm_config_loglevel: 'warn' };
    execSync('npm pack', { cwd: stage, env, stdio: 'inherit' });
  } finally {
    rmSync(stage, { recursive: true });
  }
}

/**
 * @param {string} folder
 * @param {string} out
 */
function packProgram(folder, out) {
  const platform = `${process.platform}-${process.arch}`;
  if (!PLATFORMS.includes(platform)) throw new Error(`there is no package for ${platform}`);
  const manifest = {
    name: `${launcher.name}-${platform}`,
    description: `The pwsh-terminal program for ${platform}`,
    license: launcher.license,
    os: [process.platform],
    cpu: process.platform === 'win32' ? ['x64', 'arm64'] : [process.arch],
    libc: process.platform === 'linux' ? ['glibc'] : undefined,
    // Yarn would otherwise leave the program in a zip file.
    preferUnplugged: true,
  };
  const names = [PROGRAM, ...readdirSync(folder).filter((name) => COMPANIONS.test(name))];
  const files = names.map((name) => join(folder, name));
  pack(manifest, files, out);
}

/** @param {string} out */
function packLauncher(out) {
  // The MCP registry gives each GitHub account the names under its own.
  const owner = process.env.GITHUB_REPOSITORY_OWNER ?? 'OWNER';
  const template = readFileSync(join(here, 'server.json'), 'utf8');
  const server = template.replace('OWNER', owner).replaceAll('"0.0.0"', JSON.stringify(version));
  writeFileSync(join(out, 'server.json'), server);
  const optionalDependencies = Object.fromEntries(PLATFORMS.map((name) => [`${launcher.name}-${name}`, version]));
  const manifest = { ...launcher, mcpName: JSON.parse(server).name, optionalDependencies };
  pack(manifest, [join(here, 'bin'), join(root, 'README.md')], out);
}

const [out, folder] = process.argv.slice(2).map((path) => resolve(path));
if (!out) throw new Error('usage: node pack.js OUT [FOLDER]');
mkdirSync(out, { recursive: true });
if (folder) packProgram(folder, out);
else packLauncher(out);
