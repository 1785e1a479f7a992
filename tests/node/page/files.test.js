import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { vendorFolder, vendoredFiles } from '../support/vendored.js';

test('the vendored files are those of the pinned packages', () => {
  const expected = vendoredFiles();
  assert.deepEqual(readdirSync(vendorFolder).sort(), [...expected.keys()].sort());
  for (const [name, content] of expected) {
    assert.ok(readFileSync(new URL(name, vendorFolder), 'utf8') === content, `${name} differs: run npm run vendor`);
  }
});

test('index.html preloads exactly what the first draw imports', () => {
  const read = (path) => readFileSync(new URL(`../${path}`, vendorFolder), 'utf8');
  const needed = new Set(['main.js']);
  for (const file of needed) for (const [, path] of read(file).matchAll(/^import .* '\.\/(.*)';$/gm)) needed.add(path);
  const named = [...read('index.html').matchAll(/"\/static\/(.*\.js)"/g)].map(([, path]) => path);
  assert.deepEqual(named.sort(), [...needed].sort());
});
