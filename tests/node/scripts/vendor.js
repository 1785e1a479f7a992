// Copies xterm.js and its addons, with their licences, into static/vendor/.

import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { vendorFolder, vendoredFiles } from '../support/vendored.js';

const files = vendoredFiles();
rmSync(vendorFolder, { recursive: true, force: true });
mkdirSync(vendorFolder);
for (const [name, content] of files) writeFileSync(new URL(name, vendorFolder), content);
