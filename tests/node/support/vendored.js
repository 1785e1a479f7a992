// What static/vendor/ must hold, given the packages that package.json pins.

import { readFileSync } from 'node:fs';

const PACKAGES = ['xterm', 'addon-search', 'addon-unicode11', 'addon-web-links', 'addon-webgl'];

export const vendorFolder = new URL('../../../static/vendor/', import.meta.url);

const read = (path) => readFileSync(new URL(`../node_modules/@xterm/${path}`, import.meta.url), 'utf8');

/** @returns {Map<string, string>} each file's content by its name */
export function vendoredFiles() {
  const files = new Map([
    ['.gitattributes', '* -text linguist-vendored\n'],
    ['xterm.css', read('xterm/css/xterm.css')],
  ]);
  const licences = [];
  for (const name of PACKAGES) {
    files.set(`${name}.js`, read(`${name}/lib/${name}.mjs`));
    files.set(`${name}.d.ts`, `export * from '@xterm/${name}';\n`);
    licences.push(`@xterm/${name} ${JSON.parse(read(`${name}/package.json`)).version}\n\n${read(`${name}/LICENSE`)}`);
  }
  return files.set('LICENSES.txt', licences.join('\n----\n\n'));
}
