// AVA. Its TAP names a test by its file only when there are several, so the ids come from its own events.
"use strict";
const { afterClass, afterRequire, around } = require("./hooks.cjs");
const { Log, failure } = require("./log.cjs");
const request = require("./request.cjs");

const UNWANTED = ["--fail-fast", "--watch", "-w", "--update-snapshots", "-u"];
const FILE_FAILURES = ["uncaught-exception", "unhandled-rejection", "internal-error", "worker-failed", "timeout"];

function attach() {
  const words = process.argv.slice(2).filter((word) => !UNWANTED.includes(word));
  process.argv.splice(2, Infinity, "--no-fail-fast", ...words);
  process.env.AVA_FORCE_CI = "ci"; // writes no snapshots
  afterClass("/ava/lib/", "RunStatus", listen);
  afterRequire(/\/ava\/lib\/run-status\.js$/, listen);
  if (request.files.length) afterClass("/ava/lib/api.js", "Api", narrow);
}

function narrow(Api) {
  around(Api.prototype, "run", function (run, options) {
    const hasOwnChoice = !options || options.filter?.length || options.files?.length || this.options.parallelRuns;
    if (hasOwnChoice) return run();
    options.testFileSelector ??= (files) => {
      const wanted = files.filter(request.wants);
      return wanted.length ? wanted : files; // to AVA, having no file is an error
    };
    return run();
  });
}

function listen(RunStatus) {
  const log = new Log("AVA");
  let exitedEarly = false;
  around(RunStatus.prototype, "emitStateChange", (emit, event) => {
    exitedEarly ||= event.type === "process-exit";
    record(log, event);
    return emit();
  });
  process.on("exit", () => exitedEarly || log.finish());
}

function record(log, event) {
  const test = { file: event.testFile, names: [String(event.title)], seconds: event.duration / 1000 };
  if (event.type === "test-passed") {
    log.test({ ...test, state: event.knownFailing ? "skipped" : "passed" });
  } else if (event.type === "selected-test" && (event.skip || event.todo)) {
    log.test({ ...test, state: "skipped" });
  } else if (event.type === "test-failed" || event.type === "hook-failed") {
    const outcome = failure(event.err);
    const values = (event.err.formattedDetails || event.err.values || []).map((one) => `${one.label}\n${one.formatted}`);
    log.test({ ...test, ...outcome, detail: [...values, outcome.detail].join("\n") });
  } else if (FILE_FAILURES.includes(event.type)) {
    log.test({ ...failure(event.err ?? event.type), file: event.testFile });
  }
}

module.exports = { attach };
