// The log of one run of a runner. While it is open, whatever the tests start sees no probe.
"use strict";
// Taken now, because tests replace them with a fake clock or a fake file system.
const { openSync, writeSync, existsSync } = require("fs");
const { now } = Date;
const { stringify } = JSON;
const path = require("path");
const request = require("./request.cjs");

const SCRATCH = path.dirname(__dirname);
const MAX_TEXT = 20000;

// False inside a run, in this process or in any that it started.
function unclaimed() {
  const claimed = process.env.RATCHET_PROBE;
  return Boolean(claimed) && require("fs").realpathSync(claimed) === SCRATCH;
}

class Log {
  constructor(runner) {
    let file = path.join(SCRATCH, "logs", `${String(now()).padStart(15, "0")}-${process.pid}.events`);
    while (existsSync(file)) file = file.replace(/\.events$/, "x.events");
    this.descriptor = openSync(file, "a");
    this.failures = 0;
    this.tests = 0;
    this.hidden = hideProbes();
    this.write({ type: "start", runner });
  }

  test(fields) {
    this.tests += 1;
    if (fields.state === "failed") {
      this.failures += 1;
      request.noteFailure(fields.file, fields.names);
    }
    this.write({ type: "test", ...fields, seconds: fields.seconds || 0 });
  }

  // Says that the runner finished. The probes stay hidden, since the tests' code may still run.
  finish() {
    this.write({ type: "end" });
  }

  close() {
    this.finish();
    Object.assign(process.env, this.hidden);
  }

  write(event) {
    writeSync(this.descriptor, `${stringify(event, plainValue)}\n`);
  }
}

function plainValue(_, value) {
  if (value === null) return undefined;
  if (typeof value !== "string") return value;
  const half = MAX_TEXT / 2;
  const bounded = value.length > MAX_TEXT ? `${value.slice(0, half)}\n...\n${value.slice(-half)}` : value;
  return Buffer.from(bounded).toString(); // replaces lone surrogates
}

// The fields of a test that this error ended.
function failure(error) {
  if (!error || typeof error !== "object") return { state: "failed", detail: String(error) };
  const message = `${error.name || "Error"}: ${error.message}`;
  const stack = typeof error.stack === "string" ? error.stack : "";
  const lines = stack.split("\n").filter((line) => !/^\s+at .*(node:|\/node_modules\/)/.test(line));
  if (!stack.includes(error.message)) lines.unshift(message);
  return { state: "failed", detail: lines.join("\n"), error: message };
}

// Takes Ratchet's additions out of the environment. Returns the values to put back.
function hideProbes() {
  const { env } = process;
  const additions = [
    ["PATH", `${env.RATCHET_PROBE}/bin`, ":"],
    ["PYTHONPATH", `${env.RATCHET_PROBE}/python`, ":"],
    ["NODE_OPTIONS", env.RATCHET_PROBE_NODE, " "],
    ["PYTEST_ADDOPTS", env.RATCHET_PROBE_PYTEST, " "],
  ];
  const hidden = {};
  for (const name of Object.keys(env).filter((one) => one.startsWith("RATCHET_PROBE"))) {
    hidden[name] = env[name];
    delete env[name];
  }
  for (const [name, part, separator] of additions) {
    if (!part || !(env[name] || "").includes(part)) continue;
    hidden[name] = env[name];
    const rest = (separator + env[name] + separator).split(separator + part + separator).join(separator);
    env[name] = rest.slice(1, -1);
    if (!env[name]) delete env[name];
  }
  return hidden;
}

module.exports = { Log, unclaimed, failure };
