// Tools that stand beside the runner in a test command, and could slow it or fail it for something other than a test.
"use strict";
const { afterRequire, around, scriptIs } = require("./hooks.cjs");
const request = require("./request.cjs");

const LINTERS = /\/node_modules\/(eslint|xo|standard|semistandard|oxlint|jshint|tsd)\//;
// These may also be a step of a build, unless they are told only to check.
const CHECKERS = /\/node_modules\/(prettier|oxfmt|@biomejs\/biome|typescript|@typescript\/native-preview)\//;
const ONLY_CHECK = ["--check", "--list-different", "--noEmit", "check", "lint", "ci"];

function attach() {
  if (request.mayLeaveOut) {
    disable(/\/nyc\/index\.js$/, "checkCoverage");
    disable(/\/c8\/lib\/commands\/check-coverage\.js$/, "checkCoverages");
  }
  if (request.untilFailure) {
    if (onlyReadsCode()) process.exit(0);
    disable(/\/nyc\/index\.js$/, "addAllFiles");
    disable(/\/nyc\/index\.js$/, "report");
    disable(/\/c8\/lib\/commands\/report\.js$/, "outputReport");
  }
}

function onlyReadsCode() {
  return scriptIs(LINTERS) || (scriptIs(CHECKERS) && process.argv.some((word) => ONLY_CHECK.includes(word)));
}

function disable(file, method) {
  afterRequire(file, (exported) => around(exported.prototype ?? exported, method, async () => {}));
}

module.exports = { attach };
