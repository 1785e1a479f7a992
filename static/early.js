/** Connects while xterm.js is still loading. index.html runs this ahead of the other modules. */

import { Connection } from './connection.js';

export const connection = new Connection();
export const firstSnapshot = connection.start();
