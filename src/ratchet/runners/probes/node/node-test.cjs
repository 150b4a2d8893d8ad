// node:test on Node 20 and newer. Each test file's own process reports, so the command's reporters stay as they are.
"use strict";
const { existsSync } = require("fs");
const path = require("path");
const { Readable } = require("stream");
const { around } = require("./hooks.cjs");
const { Log, unclaimed, failure } = require("./log.cjs");
const request = require("./request.cjs");

const WHOLE_FILE = "the file as a script";

function attach() {
  // Set when `node --test` started this process for one file.
  let run = process.env.NODE_TEST_CONTEXT && process.argv[1] ? new Run() : null;
  if (!run && request.mayLeaveOut) leaveOutFiles();

  // The stream of test events is private, but it is a Readable, and the first to emit such an event.
  const inherited = Object.getPrototypeOf(Readable.prototype);
  Readable.prototype.emit = function (event, data) {
    if (event === "test:enqueue" || event === "test:start") {
      delete Readable.prototype.emit;
      if (!run && unclaimed() && !standsForFile(data)) run = new Run();
      run?.listen(this);
    }
    return inherited.emit.apply(this, arguments);
  };
}

// `node --test` starts a process for each file. One that is not wanted gets a program that does nothing.
function leaveOutFiles() {
  around(require("child_process").ChildProcess.prototype, "spawn", (spawn, options) => {
    const isTestFile = unclaimed() && options.envPairs?.some((pair) => pair.startsWith("NODE_TEST_CONTEXT="));
    if (isTestFile && !options.args.some((word) => request.wants(path.resolve(options.cwd ?? "", word)))) {
      options.file = "/bin/sh";
      options.args = ["sh", "-c", ":"];
    }
    return spawn();
  });
}

// True in the process that only starts the files.
function standsForFile({ name, file }) {
  return existsSync(name) && [undefined, path.resolve(name)].includes(file);
}

class Run {
  constructor() {
    this.log = new Log("node:test");
    this.isWholeSuite = process.execArgv.includes("--test"); // with no isolation between files
    this.file = this.isWholeSuite ? undefined : process.argv[1];
    this.names = [];
    this.notes = [];
    this.unfinished = false;
    process.on("uncaughtExceptionMonitor", (error) => {
      this.crash ??= error;
      this.log.write({ type: "crash", file: this.file, ...failure(error) }); // Node may die with no "exit" event
    });
    process.on("exit", (code) => this.exit(code));
  }

  listen(events) {
    this.unfinished = true;
    events.on("test:start", ({ nesting, name }) => this.names.splice(nesting, Infinity, String(name)));
    events.on("test:pass", (test) => this.record(test));
    events.on("test:fail", (test) => this.record(test));
    events.on("test:diagnostic", ({ message }) => /^(Error|Warning)/.test(message) && this.notes.push(message));
    events.on("test:plan", ({ nesting }) => nesting === 0 && this.end());
  }

  record(test) {
    const { error, type, duration_ms: milliseconds } = test.details;
    const excuse = test.skip ?? test.todo;
    if (type === "suite" && (!error || error.failureType === "subtestsFailed")) return;
    const fields = {
      file: this.file || test.file,
      defined_in: test.file?.replace(/^file:\/\//, ""),
      names: [...this.names.slice(0, test.nesting), String(test.name)],
      seconds: milliseconds / 1000,
    };
    if (this.isWholeSuite && standsForFile(test)) fields.names = error ? [] : [WHOLE_FILE];
    if (excuse !== undefined && excuse !== false) {
      this.log.test({ ...fields, state: "skipped", detail: excuse === true ? "" : String(excuse) });
    } else if (error) {
      this.log.test({ ...fields, ...failure(error.cause ?? error) });
    } else {
      this.log.test({ ...fields, state: "passed" });
    }
  }

  end() {
    this.unfinished = false;
    this.ranTests = true;
  }

  exit(code) {
    const failed = Boolean(process.exitCode || code);
    if (failed && (this.crash || this.unfinished || !this.log.failures) && !this.crashWasInTest()) {
      const cause = this.crash ?? (this.notes.join("\n") || `exited with code ${process.exitCode || code}`);
      this.log.test({ ...failure(cause), file: this.file });
    } else if (this.unfinished) {
      return;
    } else if (!this.ranTests) {
      this.log.test({ file: this.file, names: [WHOLE_FILE], state: "passed" });
    }
    this.log.finish();
  }

  crashWasInTest() {
    return this.ranTests && this.log.failures > 0 && this.notes.length === 0;
  }
}

module.exports = { attach };
