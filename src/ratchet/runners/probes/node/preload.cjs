// Every Node process of a test command loads this first. It waits for a runner to show itself.
"use strict";
const log = require("./log.cjs");
const request = require("./request.cjs");

if (request.followsScripts) require("./follow.cjs");

if (log.unclaimed() && require("worker_threads").isMainThread) {
  const { afterRequire, scriptIs } = require("./hooks.cjs");
  require("./shortcuts.cjs").attach();
  afterRequire(/\/jest-config\/build\/index\.js$/, (exported) => require("./jest.cjs").attach(exported));
  afterRequire(/\/@jest\/core\/build\/(index|jest)\.js$/, (exported) => require("./jest.cjs").attachSearch(exported));
  afterRequire(/\/mocha\/lib\/mocha\.c?js$/, (exported) => require("./mocha.cjs").attach(exported));
  afterRequire(/\/mocha\/lib\/cli\/run-helpers\.c?js$/, (exported) => require("./mocha.cjs").attachCli(exported));
  afterRequire(/\/tape\/lib\/results\.js$/, (exported) => require("./tape.cjs").attach(exported));
  if (scriptIs(/\/vitest\/(vitest\.mjs|dist\/cli\.m?js)$/)) require("./vitest.cjs").attach();
  else if (scriptIs(/\/ava\/(entrypoints\/)?cli\.m?js$/)) require("./ava.cjs").attach();
  else require("./node-test.cjs").attach();
}
