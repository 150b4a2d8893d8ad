// Jest 26 and newer. This file joins the project's reporters, as one more.
"use strict";
const { Log, unclaimed, failure } = require("./log.cjs");

const STATES = { passed: "passed", failed: "failed" };

class Reporter {
  static attach(jestConfig) {
    function readConfigs(...args) {
      const read = jestConfig.readConfigs(...args);
      return read.then ? read.then(reconfigured) : reconfigured(read);
    }
    // Its exports cannot be assigned to.
    const descriptors = Object.getOwnPropertyDescriptors(jestConfig);
    return Object.create(null, { ...descriptors, readConfigs: { value: readConfigs, enumerable: true } });
  }

  onRunStart() {
    this.log = new Log("Jest");
  }

  onTestResult(_, file) {
    const reportedBefore = this.log.failures;
    for (const test of file.testResults) {
      const detail = (test.failureMessages || []).join("\n").replace(/^\s+at .*(node:|\/node_modules\/).*\n?/gm, "");
      this.log.test({
        file: file.testFilePath,
        names: [...test.ancestorTitles, test.title].map(String),
        state: STATES[test.status] || "skipped",
        seconds: test.duration / 1000,
        detail,
        error: detail,
      });
    }
    if (file.testExecError || (file.failureMessage && this.log.failures === reportedBefore)) {
      const cause = file.testExecError || {};
      this.log.test({ ...failure(cause), file: file.testFilePath, detail: file.failureMessage });
    }
  }

  onRunComplete(_, results) {
    if (results.runExecError) this.log.test({ ...failure(results.runExecError), blocks: "" });
    this.log.close();
  }
}

function reconfigured(read) {
  if (!unclaimed()) return read;
  const globalConfig = Object.freeze({
    ...read.globalConfig,
    reporters: [...(read.globalConfig.reporters || [["default", {}]]), [__filename, {}]],
    bail: 0,
    watch: false,
    watchAll: false,
    updateSnapshot: "none",
  });
  return { ...read, globalConfig };
}

module.exports = Reporter;
