// V8 writes a process's coverage as it exits, and none if it is killed. So each process first says that it has begun,
// and for which test file. Unlike the probes, this stays loaded in whatever the tests start.
"use strict";
const { ChildProcess } = require("child_process");
const { writeFileSync } = require("fs");
const path = require("path");
const { around } = require("./hooks.cjs");

const FOLDER = path.join(path.dirname(__dirname), "coverage"); // not V8's own folder, which c8 empties
const OPTION = `--require ${JSON.stringify(__filename)}`;
const { env } = process;

function announce(pid) {
  writeFileSync(path.join(FOLDER, `${pid}.began`), env.RATCHET_TEST_FILE ?? "");
}

// The first process of `node --test` writes no coverage.
function onlyStartsFiles() {
  const options = process.execArgv;
  return options.includes("--test") && !options.some((option) => option.startsWith("--test-global-setup"));
}

if (require("worker_threads").isMainThread) {
  if (env.NODE_TEST_CONTEXT && env.RATCHET_PROBE && process.argv[1]) env.RATCHET_TEST_FILE = process.argv[1];
  if (!env.NODE_OPTIONS?.includes(OPTION)) env.NODE_OPTIONS = `${OPTION} ${env.NODE_OPTIONS ?? ""}`.trim();
  if (!onlyStartsFiles()) announce(process.pid);

  // A child with an environment of its own cannot speak for itself.
  around(ChildProcess.prototype, "spawn", function (spawn, options) {
    const result = spawn();
    if (this.pid && !options.envPairs?.some((pair) => pair.includes(OPTION))) announce(this.pid);
    return result;
  });
}
