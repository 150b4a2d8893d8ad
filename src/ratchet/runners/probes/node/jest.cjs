// Jest 26 and newer. This file joins the project's reporters, as one more.
"use strict";
const { around } = require("./hooks.cjs");
const { Log, unclaimed, failure } = require("./log.cjs");
const request = require("./request.cjs");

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

  static attachSearch({ SearchSource }) {
    if (!SearchSource) return;
    around(SearchSource.prototype, "getTestPaths", async (search, globalConfig) => {
      const found = await search();
      if (!unclaimed() || globalConfig.shard) return found; // with fewer files, they would fall into other shards
      return { ...found, tests: found.tests.filter((test) => request.wants(test.path)) };
    });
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
    ...(request.mayLeaveOut && { collectCoverage: false, coverageThreshold: undefined, passWithNoTests: true }),
    get bail() {
      return Number(request.isAnswered());
    },
    watch: false,
    watchAll: false,
    updateSnapshot: "none",
  });
  return { ...read, globalConfig };
}

module.exports = Reporter;
