// Vitest 0.34 and newer. Its reporter interface changes between versions; the tree of tasks does not.
"use strict";
const { afterClass, around } = require("./hooks.cjs");
const { Log, unclaimed, failure } = require("./log.cjs");
const request = require("./request.cjs");

const STATES = { pass: "passed", fail: "failed" };

function attach() {
  afterClass("/vitest/dist/", "Vitest", (Vitest) => {
    const logs = new Map();

    around(Vitest.prototype, "start", function (start) {
      if (unclaimed()) {
        logs.set(this, new Log("Vitest"));
        for (const { config } of [this, ...this.projects]) runEverythingOnce(config);
      }
      return start().catch((error) => {
        if (error.code !== "VITEST_FILES_NOT_FOUND") logs.get(this)?.test({ ...failure(error), blocks: "" });
        end(this);
        throw error;
      });
    });

    around(Vitest.prototype, "runFiles", function (runFiles, specifications) {
      if (logs.has(this) && canNarrow(this)) {
        const wanted = specifications.filter((one) => request.wants(one.moduleId ?? one[1]));
        specifications.splice(0, Infinity, ...wanted);
      }
      return runFiles();
    });

    around(Vitest.prototype, "report", function (report, event, updates) {
      if (event === "onTaskUpdate" && logs.has(this) && request.untilFailure) stopIfAnswered(this, updates);
      if (event === "onFinished" || event === "onTestRunEnd") end(this);
      return report();
    });

    // Old versions leave this way when they find no test file.
    process.on("exit", () => {
      for (const vitest of logs.keys()) if (vitest.state.getPaths().length === 0) end(vitest);
    });

    function end(vitest) {
      const log = logs.get(vitest);
      if (!logs.delete(vitest)) return;
      for (const file of vitest.state.getFiles()) record(log, file, file, []);
      for (const error of vitest.state.getUnhandledErrors()) {
        log.test({ ...failure(error), file: error.VITEST_TEST_PATH, names: ["unhandled error"] });
      }
      log.finish();
    }
  });
}

function runEverythingOnce(config) {
  config.watch = false;
  config.bail = 0;
  if (config.snapshotOptions) config.snapshotOptions.updateSnapshot = "none";
  if (request.mayLeaveOut) {
    config.passWithNoTests = true;
    if (config.coverage) config.coverage.enabled = false;
  }
}

function canNarrow(vitest) {
  if (vitest.config.shard) return false; // with fewer files, they would fall into other shards
  const settings = [vitest, ...vitest.projects].flatMap(({ config }) => [config, ...Object.values(config.poolOptions ?? {})]);
  const filesShareState = settings.some((one) => one?.isolate === false);
  return request.untilFailure || !filesShareState;
}

function stopIfAnswered(vitest, updates) {
  for (const [id, result] of updates) {
    const task = vitest.state.idMap.get(id);
    if (result?.state === "fail" && task?.file && !task.tasks) request.noteFailure(task.file.filepath, namesOf(task));
  }
  if (request.isAnswered() && !vitest.isCancelling) vitest.cancelCurrentRun("test-failure");
}

function namesOf(task) {
  if (!task || task.filepath) return [];
  return [...namesOf(task.suite), String(task.name)];
}

function record(log, file, task, names) {
  const result = task.result || {};
  const errors = result.errors || [];
  const fields = { file: file.filepath, unit: file.projectName, names, seconds: result.duration / 1000 };
  if (result.state === "fail" && errors.length) {
    const outcome = failure(errors[0]);
    log.test({ ...fields, ...outcome, detail: [outcome.detail, errors[0].diff].filter(Boolean).join("\n") });
  } else if (!task.tasks && task.mode === "run" && [undefined, "run"].includes(result.state)) {
    return; // its worker died
  } else if (!task.tasks) {
    const expectedToFail = task.fails && result.state === "pass";
    log.test({ ...fields, state: (!expectedToFail && STATES[result.state]) || "skipped" });
  }
  for (const child of task.tasks || []) record(log, file, child, [...names, String(child.name)]);
}

module.exports = { attach };
