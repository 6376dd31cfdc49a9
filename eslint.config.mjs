import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/', '**/runform-report/', '**/.testform/results/', 'fixtures/suite/special/syntax/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' },
  },
  // The page's code, and the tests that evaluate functions inside a page.
  { files: ['src/**/*.js', 'tests/**', 'benches/**', 'fixtures/**'], languageOptions: { globals: globals.browser } },
  { files: ['fixtures/junit/suites/jest/**'], languageOptions: { globals: globals.jest } },
  // Playwright reads a test's fixtures from its parameter pattern, and this suite's mistakes are on purpose.
  {
    files: ['fixtures/suite/**'],
    rules: { 'no-empty-pattern': 'off', 'no-unused-vars': ['error', { args: 'none', ignoreRestSiblings: true }] },
  },
];
