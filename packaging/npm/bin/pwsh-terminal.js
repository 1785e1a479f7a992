#!/usr/bin/env node
/** Runs the program from the package that npm chose for this platform, and ends as it does. */

import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { constants } from 'node:os';

const isWindows = process.platform === 'win32';
// Windows on Arm runs the x64 build.
const binaryPackage = `pwsh-terminal-${process.platform}-${isWindows ? 'x64' : process.arch}`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

function findProgram() {
  try {
    return createRequire(import.meta.url).resolve(`${binaryPackage}/pwsh-terminal${isWindows ? '.exe' : ''}`);
  } catch {
    return fail(
      `the package ${binaryPackage} is missing. Install again without --omit=optional. ` +
        'There are builds for Windows, macOS and Linux with glibc; elsewhere, build from source.',
    );
  }
}

const program = spawn(findProgram(), process.argv.slice(2), { stdio: 'inherit' });
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
  // On Windows the console tells the program itself, and `kill` would cut its clean exit short.
  process.on(signal, () => isWindows || program.kill(signal));
}
program.on('error', (error) => fail(`the program could not be started: ${error.message}`));
program.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
