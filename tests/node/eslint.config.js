import js from '@eslint/js';
import globals from 'globals';

const markup = 'Text from a terminal must stay text: build nodes with dom.js.';

export default [
  { ignores: ['static/vendor/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error', 'no-control-regex': 'off' } },
  {
    files: ['static/**'],
    languageOptions: { globals: globals.browser },
    rules: {
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property, message: markup })),
      ],
    },
  },
  { files: ['tests/node/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ['tests/clients/**', 'packaging/npm/**'], languageOptions: { globals: globals.node } },
];
