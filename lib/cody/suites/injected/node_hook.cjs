// Loaded into every Node process while cody tests a project. It has Jest, Vitest and Mocha write a
// report, and marks the watched lines that run.
"use strict";
const fs = require("fs");
const path = require("path");
const { createRequire, SourceMap } = require("module");
const { fileURLToPath } = require("url");

const PLAIN = 1; // the marks that say which kinds of file can be measured
const COMPILED = 2;
const RAN = 1;
const CANNOT_TELL = 2;

function askForReport() {
  if (process.env.CODY_IN_TEST || process.env.PYTEST_CURRENT_TEST) return;
  const program = fs.realpathSync(process.argv[1]).replace(/\\/g, "/");
  const report = path.join(__dirname, `report-${process.pid}.json`);
  const words = process.argv.slice(2);
  if (words.some((word) => word.startsWith("--outputFile"))) return;
  if (/\/(jest|jest-cli)\/bin\/jest\.js$|\/react-scripts\/scripts\/test\.js$/.test(program)) {
    process.argv.splice(2, 0, "--json", `--outputFile=${report}`);
  } else if (program.endsWith("/vitest/vitest.mjs")) {
    const shown = words.some((word) => word.startsWith("--reporter")) ? [] : ["--reporter=default"];
    process.argv.push(...shown, "--reporter=json", `--outputFile.json=${report}`);
  } else if (/\/mocha\/(bin\/_?mocha|lib\/cli\/cli)(\.c?js)?$/.test(program)) {
    return reportMocha(createRequire(program)("mocha").Runner, report);
  } else {
    return;
  }
  process.env.CODY_IN_TEST = "1";
}

// In Jest's format.
function reportMocha(Runner, report) {
  const usual = Runner.prototype.run;
  Runner.prototype.run = function (...options) {
    if (process.env.CODY_IN_TEST) return usual.apply(this, options);
    process.env.CODY_IN_TEST = "1";
    const testResults = [];
    const statuses = { pass: "passed", fail: "failed", pending: "skipped" };
    for (const [event, status] of Object.entries(statuses)) {
      this.on(event, (test) => {
        const result = { ancestorTitles: test.titlePath().slice(0, -1), title: test.title, status };
        testResults.push({ name: test.file || "", status, assertionResults: [result] });
      });
    }
    this.once("end", () => fs.writeFileSync(report, JSON.stringify({ testResults })));
    return usual.apply(this, options);
  };
}

// A breakpoint on each watched line marks it at once, so a worker that is killed loses nothing.
function watchLines() {
  const plan = JSON.parse(fs.readFileSync(path.join(__dirname, "plan.json"), "utf8"));
  if (!plan.some((file) => !file.name.endsWith(".py"))) return;
  const marks = fs.openSync(path.join(__dirname, "marks"), "r+");
  const { writeSync, readFileSync } = fs; // tests may replace them
  const mark = (at, value = RAN) => writeSync(marks, Uint8Array.of(value), 0, 1, at);
  const session = new (require("inspector").Session)();
  const breakpoints = new Map();

  function ask(method, parameters) {
    let answer;
    session.post(method, parameters, (error, result) => (answer = result));
    return answer;
  }

  function watchedFile(file) {
    const named = plan.filter((it) => it.name === path.basename(file));
    if (!named.length || !fs.existsSync(file)) return undefined;
    const content = readFileSync(file);
    const digest = require("crypto").createHash("sha256").update(content).digest("hex");
    const same = named.find((it) => it.digest === digest);
    return same && { marks: same.marks, text: content.toString() };
  }

  function sourceMap(url, file) {
    const inline = url.match(/^data:.*?base64,(.*)/);
    const beside = () => readFileSync(path.resolve(path.dirname(file), decodeURI(url)));
    return new SourceMap(JSON.parse(inline ? Buffer.from(inline[1], "base64") : beside()));
  }

  // Each watched file in a script, with a function that gives its line for a place in the script.
  function* origins(script, file) {
    const own = watchedFile(file);
    if (script.sourceMapURL) {
      const map = sourceMap(script.sourceMapURL, file);
      mark(COMPILED);
      for (const source of map.payload.sources) {
        const isOnly = map.payload.sources.length === 1;
        const watched = (isOnly && own) || watchedFile(pathOf(source, path.dirname(file)));
        const lineOf = (place) => {
          const entry = map.findEntry(place.lineNumber, place.columnNumber);
          const fits = entry.originalSource === source && entry.generatedLine === place.lineNumber;
          return fits ? entry.originalLine + 1 : 0;
        };
        if (watched) yield [watched, lineOf];
      }
    } else if (own) {
      const { scriptSource } = ask("Debugger.getScriptSource", { scriptId: script.scriptId });
      const start = scriptSource.indexOf(own.text.replace(/^\uFEFF|^#!.*/, ""));
      const above = scriptSource.slice(0, start).split("\n").length - 1;
      if (start < 0) Object.values(own.marks).forEach((at) => mark(at, CANNOT_TELL));
      else yield [own, (place) => place.lineNumber + 1 - above];
    }
  }

  function placesIn(scriptId) {
    const places = [];
    let start = { scriptId, lineNumber: 0, columnNumber: 0 };
    for (;;) {
      const { locations } = ask("Debugger.getPossibleBreakpoints", { start }); // 1,000 at most
      const last = locations[locations.length - 1];
      places.push(...locations);
      if (locations.length < 1000) return places;
      start = { scriptId, lineNumber: last.lineNumber, columnNumber: last.columnNumber + 1 };
    }
  }

  function setBreakpoints(script) {
    const file = pathOf(script.url, "");
    if (!path.isAbsolute(file) || /[\\/]node_modules[\\/]/.test(file)) return;
    for (const [watched, lineOf] of origins(script, file)) {
      const unbreakable = new Set(Object.values(watched.marks));
      for (const place of placesIn(script.scriptId)) {
        const at = watched.marks[lineOf(place)];
        const { scriptId, lineNumber, columnNumber } = place;
        const location = { scriptId, lineNumber, columnNumber };
        const set = at && ask("Debugger.setBreakpoint", { location });
        if (set) breakpoints.set(set.breakpointId, at);
        unbreakable.delete(at);
      }
      unbreakable.forEach((at) => mark(at)); // types, and the later lines of a statement
    }
  }

  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => quietly(() => setBreakpoints(params)));
  session.on("Debugger.paused", ({ params }) => {
    for (const breakpointId of params.hitBreakpoints || []) {
      quietly(() => mark(breakpoints.get(breakpointId)));
      ask("Debugger.removeBreakpoint", { breakpointId });
    }
    ask("Debugger.resume");
  });
  ask("Debugger.enable");
  mark(PLAIN);
}

function pathOf(url, folder) {
  if (url.startsWith("file:")) return fileURLToPath(url);
  return folder ? path.resolve(folder, url) : url;
}

// What goes wrong here must not fail a test. A missing report or mark is never taken for a pass.
function quietly(step) {
  try {
    step();
  } catch {}
}

if (require("worker_threads").isMainThread) quietly(askForReport);
quietly(watchLines);
