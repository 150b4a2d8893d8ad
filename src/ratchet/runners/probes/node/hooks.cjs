// Ways to get hold of a runner's own objects as it loads.
"use strict";
const fs = require("fs");
const Module = require("module");

const watched = [];

// `callback` gets the module's exports, and may return something to export in their place.
function afterRequire(pattern, callback) {
  if (watched.push({ pattern, callback }) > 1) return;
  const load = Module.prototype.load;
  Module.prototype.load = function (file) {
    const result = load.apply(this, arguments);
    for (const watch of watched) {
      if (watch.pattern.test(file)) this.exports = watch.callback(this.exports) || this.exports;
    }
    return result;
  };
}

// An ES module cannot be changed from outside, so a line is added to the one that declares the class.
function afterClass(folder, name, callback) {
  const key = `ratchet.${name}`;
  globalThis[Symbol.for(key)] = callback;
  const wanted = { folder, name, key };
  if (Module.registerHooks) {
    Module.registerHooks({ load: (url, context, next) => announce(url, next(url, context), wanted) });
  } else if (Module.register) {
    const source = `${announce}
      export const load = async (url, context, next) => announce(url, await next(url, context), ${JSON.stringify(wanted)});`;
    Module.register(`data:text/javascript,${encodeURIComponent(source)}`);
  }
}

function announce(url, loaded, { folder, name, key }) {
  if (loaded.format !== "module" || !url.includes(folder)) return loaded;
  const source = Buffer.from(loaded.source).toString();
  if (!new RegExp(`^(export (default )?)?(class ${name}|(var|let|const) ${name} = class)\\b`, "m").test(source)) return loaded;
  return { ...loaded, source: `${source}\n;globalThis[Symbol.for("${key}")]?.(${name});` };
}

function scriptIs(pattern) {
  const script = process.argv[1];
  return Boolean(script) && fs.existsSync(script) && pattern.test(fs.realpathSync(script));
}

// Replaces a method with `replacement(callOriginal, ...arguments)`.
function around(owner, name, replacement) {
  const original = owner[name];
  if (!original) return;
  owner[name] = function (...args) {
    return replacement.call(this, () => original.apply(this, args), ...args);
  };
}

module.exports = { afterRequire, afterClass, scriptIs, around };
