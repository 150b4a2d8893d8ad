// Search, the filter and paging. The address holds their whole state, so Back, a reload and a shared link all work.
"use strict";

const FIRST_RUNS = {{ first_runs }};
const MORE_RUNS = 100;
const NOUNS = { runs: "run", issues: "issue", roadmap: "roadmap item" };

const form = document.getElementById("filter");
const more = document.getElementById("more");
const back = document.getElementById("back");
const texts = new Map();

function textOf(entry) {
  if (!texts.has(entry)) texts.set(entry, entry.textContent.toLowerCase());
  return texts.get(entry);
}

function wanted() {
  const given = new URLSearchParams(location.search);
  const outcomes = [...form.elements.outcome.options].map((option) => option.value);
  return {
    q: given.get("q") ?? "",
    outcome: outcomes.find((outcome) => outcome === given.get("outcome")) ?? "",
    show: Math.max(Number(given.get("show")) || 0, FIRST_RUNS),
  };
}

// What a link points at is shown, whatever the filter says.
function target() {
  return document.getElementById(location.hash.slice(1))?.closest(".entry");
}

// Returns how many of a section's entries fit.
function filter(section, fits, limit = Infinity) {
  const entries = [...document.querySelectorAll(`#${section} .entry`)];
  const fitting = entries.filter(fits);
  const shown = new Set([...fitting.slice(0, limit), target()]);
  for (const entry of entries) entry.hidden = !shown.has(entry);
  const noun = NOUNS[section] + (entries.length === 1 ? "" : "s");
  const [some, all] = [fitting, entries].map((list) => list.length.toLocaleString("en"));
  form.querySelector(`a[href="#${section}"]`).textContent = `${some} of ${all} ${noun}`;
  return fitting.length;
}

function show() {
  const state = wanted();
  const words = state.q.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (entry) => words.every((word) => textOf(entry).includes(word));
  const hasOutcome = (run) => !state.outcome || run.dataset.outcome === state.outcome;
  more.hidden = filter("runs", (run) => hasOutcome(run) && hasWords(run), state.show) <= state.show;
  filter("issues", hasWords);
  filter("roadmap", hasWords);
  document.getElementById("found").hidden = !words.length && !state.outcome;
  // A run's page hands the filter back through its link to this one.
  for (const link of document.querySelectorAll('.entry:not([hidden]) a[href^="runs/"]')) {
    link.href = link.getAttribute("href").split("?")[0] + location.search;
  }
}

function remember(limit = "") {
  const state = { q: form.elements.q.value, outcome: form.elements.outcome.value, show: limit };
  const address = new URL(location);
  address.search = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
  address.hash = "";
  history.replaceState(null, "", address);
  show();
}

function restore() {
  const state = wanted();
  form.elements.q.value = state.q;
  form.elements.outcome.value = state.outcome;
  show();
  if (target()?.matches("details")) target().open = true;
}

function follow() {
  restore();
  target()?.scrollIntoView();
}

if (back) back.search = location.search;

if (form) {
  const older = document.getElementById("older");
  older?.replaceWith(...older.querySelectorAll(".entry"));
  form.hidden = false;
  form.addEventListener("input", () => remember());
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => remember(wanted().show + MORE_RUNS));
  addEventListener("hashchange", follow);
  addEventListener("popstate", restore);
  addEventListener("pageshow", restore);
  follow();
}
