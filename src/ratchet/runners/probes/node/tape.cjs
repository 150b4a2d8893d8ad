// tape. It counts assertions, so each is a case of its test. This works also when its TAP is piped to a formatter.
"use strict";
const { around } = require("./hooks.cjs");
const { Log, unclaimed, failure } = require("./log.cjs");
const request = require("./request.cjs");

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

  if (request.mayLeaveOut) narrow(Results, (results) => results === harness);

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

// Whole files are left out, because a file's last test often cleans up after the others.
function narrow(Results, isHarness) {
  const queue = [];
  let needed = null;
  let running = null; // the file

  around(Results.prototype, "push", function (push, test) {
    const result = push();
    if (!isHarness(this)) return result;
    const entry = { file: callerFile() };
    queue.push(entry);
    needed = null;
    test.on("prerun", () => {
      needed ??= neededOf(queue);
      if (!needed.has(entry)) test._skip = true;
      if (entry.file !== running && request.isAnswered()) test._skip = true;
      if (!test._skip) running = entry.file;
    });
    return result;
  });
}

// A subtest is named by the file that declares it, which may be a helper that has no test in the queue.
function neededOf(queue) {
  const queued = new Set(queue.map((entry) => entry.file));
  if (request.files.every((file) => queued.has(file))) return request.neededInOneProcess(queue);
  return new Set(queue);
}

function describe({ name, expected, actual, at }) {
  const { inspect } = require("util");
  return `${name}\nexpected: ${inspect(expected)}\nactual: ${inspect(actual)}\nat: ${at}`;
}

function callerFile() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 30; // the probe's own frames use up the usual ten
  const { stack } = new Error();
  Error.stackTraceLimit = limit;
  const frames = String(stack).matchAll(/(?:\(|at )(?:file:\/\/)?(\/.*):\d+:\d+\)?$/gm);
  return [...frames].map((frame) => frame[1]).find((file) => !file.includes("/node_modules/"));
}

module.exports = { attach };
