// Removes a test's scratch folder.

import { rm } from 'node:fs/promises';

/** A process that is ending may still write there. Unlike `rmSync`, `rm` lists the folder anew at each try. */
export const removeFolder = (path) => rm(path, { recursive: true, force: true, maxRetries: 10 });
