// tape. It counts assertions, so each is a case of its test. This works also when its TAP is piped to a formatter.
"use strict";
const { around } = require("./hooks.cjs");
const { Log, unclaimed, failure } = require("./log.cjs");

function attach(Results) {
  if (!unclaimed()) return;
  const log = new Log("tape");
  const unfinished = new Set();
  let harness = null; // any other belongs to a test
  let crashed = false;

  around(Results.prototype, "_watch", function (watch, test) {
    harness ??= this;
    if (harness === this) listen(test);
    return watch();
  });

  function listen(test) {
    const file = callerFile();
    const names = [String(test.name)];
    unfinished.add(test);
    test.on("end", () => unfinished.delete(test));
    test.on("result", (result) => {
      if (typeof result === "string") return; // a comment
      if (result.skip || result.todo) log.test({ file, names, state: "skipped" });
      else if (result.ok) log.test({ file, names, state: "passed" });
      else log.test({ file, names, ...failure(result.error ?? result.name), detail: describe(result) });
    });
  }

  process.on("uncaughtExceptionMonitor", (error) => {
    crashed = true;
    log.test({ ...failure(error), blocks: "" });
  });
  process.on("exit", () => {
    if (crashed || unfinished.size === 0 || harness._only) log.finish();
  });
}

function describe({ name, expected, actual, at }) {
  const { inspect } = require("util");
  return `${name}\nexpected: ${inspect(expected)}\nactual: ${inspect(actual)}\nat: ${at}`;
}

function callerFile() {
  const frames = String(new Error().stack).matchAll(/(?:\(|at )(?:file:\/\/)?(\/.*):\d+:\d+\)?$/gm);
  return [...frames].map((frame) => frame[1]).find((file) => !file.includes("/node_modules/"));
}

module.exports = { attach };
