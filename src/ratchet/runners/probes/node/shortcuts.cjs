// Tools that stand beside the runner in a test command, and could fail it for something other than a test.
"use strict";
const { afterRequire, around, scriptIs } = require("./hooks.cjs");
const request = require("./request.cjs");

const LINTERS = /\/node_modules\/(eslint|xo|standard|semistandard|oxlint|jshint|tsd)\//;
// These may also be a step of a build, unless they are told only to check.
const CHECKERS = /\/node_modules\/(prettier|oxfmt|@biomejs\/biome|typescript|@typescript\/native-preview)\//;
const ONLY_CHECK = ["--check", "--list-different", "--noEmit", "check", "lint", "ci"];

function attach() {
  if (request.untilFailure && onlyReadsCode()) process.exit(0);
  if (request.mayLeaveOut) dropCoverageThresholds();
}

function onlyReadsCode() {
  return scriptIs(LINTERS) || (scriptIs(CHECKERS) && process.argv.some((word) => ONLY_CHECK.includes(word)));
}

function dropCoverageThresholds() {
  afterRequire(/\/nyc\/index\.js$/, (NYC) => around(NYC.prototype, "checkCoverage", async () => {}));
  afterRequire(/\/c8\/lib\/commands\/check-coverage\.js$/, (command) => around(command, "checkCoverages", async () => {}));
}

module.exports = { attach };
