// node call.cjs FILE REQUEST: calls a function of FILE, whose source is in the JSON file REQUEST.
// After all that it prints come a NUL and the result, as JSON.
const fs = require("fs");
const path = require("path");
const util = require("util");
const vm = require("vm");
const { createRequire } = require("module");

const [file, requestFile] = process.argv.slice(2);
const request = JSON.parse(fs.readFileSync(requestFile, "utf8"));
const write = process.stdout.write.bind(process.stdout);

// A module's functions need not be exported, so its text is run as the body of a function. No line moves.
function asFunctionBody(source) {
  return source
    .replace(/^\uFEFF?#!.*/, "")
    .replace(/<\/?script>/g, "")
    .replace(/^([ \t]*)export\s*\{[^}]*\}/gm, (text) => text.replace(/[^\n]/g, ""))
    .replace(/^([ \t]*)export (default )?/gm, "$1")
    .replace(/^import (?:\* as )?(.*) from (['"].*['"])/gm, (_, names, from) => {
      return `const ${names.replace(/ as /g, ": ")} = require(${from})`;
    });
}

function load() {
  const call = `\n;return (...given) => ${request.target}(...given);`;
  const body = asFunctionBody(request.source) + call;
  const run = vm.compileFunction(body, ["require", "module", "exports"], { filename: file });
  const module = { exports: {} };
  process.stdout.write = () => true; // what the file prints of its own examples is no answer
  try {
    return run(createRequire(path.resolve(file)), module, module.exports);
  } finally {
    process.stdout.write = write;
  }
}

function plain(_, value) {
  if (typeof value === "bigint") return Number(value);
  return typeof value === "object" && value?.[Symbol.iterator] ? Array.from(value) : value;
}

// The frames within the file, and then the error itself.
function report(error) {
  const frames = String(error?.stack ?? "").split("\n").filter((line) => line.includes(`${file}:`));
  return [...frames.slice(0, 10).map((line) => line.trim()), String(error)].join("\n");
}

async function main() {
  Object.assign(util.inspect.defaultOptions, { depth: null, maxArrayLength: null });
  globalThis.document = { write: (text) => process.stdout.write(String(text).replace(/<\/?br ?\/?>/g, "\n")) };
  let solve;
  try {
    solve = load();
    const returned = await solve(...request.arguments);
    return JSON.stringify({ returned, filled: request.arguments[0] }, plain);
  } catch (error) {
    const isDeliberate = solve && (typeof error === "string" || error?.constructor === Error);
    return JSON.stringify({ [isDeliberate ? "raised" : "crashed"]: report(error) });
  }
}

main().then((result) => write(`\0${result}\n`));
