"use strict";
// The trace's text only ever becomes text nodes.
const byId = (id) => document.getElementById(id);
const trace = JSON.parse(byId("trace").textContent);
const steps = trace.steps;
const pictures = new Map(trace.pictures.map((picture) => [picture.id, picture]));
const numbers = new Map(steps.map((step) => [step.number, step]));
const LONGEST_PAUSE = 1000;
const PLAY_MS = 1200;
const TONES = new Map([["confirmed", "good"], ["unconfirmed", "warn"], ["no_change", "warn"]]);
const SIGNS = new Map([["+", "good"], ["~", "warn"], ["-", "bad"]]);
let chosen = null;
let playing = null;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

// Scripts and the library ask whether an app or a window is there, and take an error for no.
const isProbe = (step) =>
  step.kind === "read" && (step.command === "list-windows" || numbers.get(step.within)?.failed === false);
const isFailure = (step) => step.failed && !isProbe(step);
const tone = (step) => (isFailure(step) ? "bad" : TONES.get(step.outcome) || "plain");
const percent = (part, whole) => `${(100 * part) / whole}%`;
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const shows = (step) => step.kind !== "read" || isFailure(step) || byId("reads").checked;
const commandLine = (step) => [make("b", "", step.command), ` ${step.words}`];

function duration(ms) {
  if (ms < 1000) return `${ms} ms`;
  if (ms < 60000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60000)} min ${Math.floor(ms / 1000) % 60} s`;
}

function heading() {
  const where = trace.desktop ? `the private desktop ${trace.desktop}` : "the person's desktop";
  const when = new Date(trace.started).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  byId("about").textContent = `${trace.caller} on ${where}, ${when}`;
  const actions = steps.filter((step) => step.kind === "action");
  byId("totals").append(make("b", "", counted(actions.length, "action")));
  for (const [name, words] of [["good", "confirmed"], ["warn", "not confirmed"], ["bad", "failed"]]) {
    const number = actions.filter((step) => tone(step) === name).length;
    if (number) byId("totals").append(make("span", `tally ${name}`, `${number} ${words}`));
  }
  byId("caveats").hidden = !trace.caveats.length;
  byId("caveats").textContent = `Note: ${trace.caveats.join("; ")}.`;
  byId("reads").checked = !actions.length;
  byId("play").hidden = !steps.length;
}

// A model thinks for far longer than a step takes, so long pauses are drawn short.
function timeline() {
  let busyUntil = steps.length ? steps[0].at : 0;
  let skipped = busyUntil;
  const starts = steps.map((step) => {
    skipped += Math.max(0, step.at - busyUntil - LONGEST_PAUSE);
    busyUntil = Math.max(busyUntil, step.at + step.ms);
    return step.at - skipped;
  });
  const whole = Math.max(1, busyUntil - skipped);
  steps.forEach((step, index) => {
    step.bar = make("div", `bar ${step.kind} ${tone(step)}`);
    step.bar.style.left = percent(starts[index], whole);
    step.bar.style.width = percent(step.ms, whole);
    step.bar.title = `${step.number}. ${step.command}: ${duration(step.ms)}`;
    step.bar.onclick = () => pick(step);
    byId("bars").append(step.bar);
  });
  if (!steps.length) return;
  byId("first").textContent = duration(steps[0].at);
  byId("last").textContent = duration(busyUntil);
  byId("shortened").textContent = skipped > steps[0].at ? "pauses are drawn no longer than a second" : "";
}

function list() {
  for (const step of steps) {
    step.button = make(
      "button", "",
      make("span", "number", String(step.number)),
      make("span", "mark"),
      make("span", "what", ...commandLine(step)),
      make("span", "took", duration(step.ms)),
    );
    step.button.title = step.outcome;
    step.button.onclick = () => pick(step);
    step.row = make("li", `${step.kind} ${tone(step)} ${numbers.has(step.within) ? "inner" : ""}`, step.button);
    byId("steps").append(step.row);
  }
}

function filter() {
  for (const step of steps) step.row.hidden = !shows(step);
}

function figure(caption, id, box) {
  const picture = pictures.get(id);
  if (!picture) return null;
  const image = make("img", "");
  image.src = `data:image/webp;base64,${picture.webp}`;
  image.alt = `${caption}: the window`;
  const target = box && make("span", "target");
  if (target) {
    const sides = [picture.width, picture.height];
    ["left", "top", "width", "height"].forEach((name, at) => (target.style[name] = percent(box[at], sides[at % 2])));
  }
  const frame = make("button", "frame", image, target);
  frame.onclick = () => frame.closest(".pictures").classList.toggle("large");
  return make("figure", "", make("figcaption", "", caption), frame);
}

function text(step) {
  if (!step.text) return [];
  const diff = step.kind === "action" && !step.failed;
  const lines = step.text.split("\n").map((line) => make("span", (diff && SIGNS.get(line[0])) || "", line || " "));
  return [make("h3", "", step.failed ? "Error" : diff ? "Changes" : "Reply"), make("pre", "", ...lines)];
}

function show(step) {
  chosen?.button.removeAttribute("aria-current");
  chosen?.bar.classList.remove("chosen");
  chosen = step;
  if (!shows(step)) {
    byId("reads").checked = true;
    filter();
  }
  step.button.setAttribute("aria-current", "step");
  step.button.scrollIntoView({ block: "nearest" });
  step.bar.classList.add("chosen");
  const figures = [
    figure("Before", step.before, step.box),
    figure(step.kind === "read" ? "Seen" : "After", step.after),
  ].filter(Boolean);
  const inner = steps.filter((each) => each.within === step.number).length;
  const facts = make(
    "p", "facts",
    make("span", `tally ${tone(step)}`, step.outcome),
    step.route && make("span", "", `via ${step.route}`),
    make("span", "", `took ${duration(step.ms)}, at ${duration(step.at)}`),
    step.disturbed.length && make("span", "lost", `disturbed: ${step.disturbed.join(", ")}`),
    step.app && make("span", "", `${step.app}: ${step.title}`),
  );
  const parts = [
    make("h2", "", ...commandLine(step)),
    facts,
    step.note && make("p", "facts", `Note: ${step.note}`),
    step.kind === "group" && make("p", "empty", `It has ${counted(inner, "step")}. Its source is not recorded.`),
    ...(step.failed ? text(step) : []),
    figures.length && make("div", `pictures ${figures.length > 1 ? "two" : ""}`, ...figures),
    ...(step.failed ? [] : text(step)),
    ...(step.log ? [make("h3", "", "Log"), make("pre", "", step.log)] : []),
  ];
  byId("detail").replaceChildren(...parts.filter(Boolean));
  byId("detail").scrollTop = 0;
  history.replaceState(null, "", `#${step.number}`);
}

function neighbour(direction) {
  const at = steps.indexOf(chosen);
  return direction > 0 ? steps.slice(at + 1).find(shows) : steps.slice(0, at).findLast(shows);
}

function stop() {
  clearInterval(playing);
  playing = null;
  byId("play").textContent = "Play";
}

function pick(step) {
  stop();
  show(step);
}

byId("play").onclick = () => {
  if (playing) return stop();
  show(neighbour(1) || steps.find(shows) || chosen);
  byId("play").textContent = "Pause";
  playing = setInterval(() => (neighbour(1) ? show(neighbour(1)) : stop()), PLAY_MS);
};
byId("reads").onchange = filter;
document.onkeydown = (event) => {
  const direction = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
  const next = direction && !event.altKey && !event.metaKey && neighbour(direction);
  if (!next) return;
  event.preventDefault();
  pick(next);
  next.button.focus();
};

heading();
timeline();
list();
filter();
const first =
  steps.find((step) => `#${step.number}` === location.hash) || steps.find((step) => step.kind === "action") || steps[0];
if (first) show(first);
else byId("detail").append(make("p", "empty", "No step was recorded."));
