"use strict";
const PAGE = 50;
const runs = [...document.querySelectorAll("article")];
const [form, query, outcome, found, more] = ["filter", "query", "outcome", "found", "more"].map((id) => document.getElementById(id));
let texts;
let limit = PAGE;

function show() {
  const words = query.value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length) texts ??= runs.map((run) => run.textContent.toLowerCase());
  let matches = 0;
  runs.forEach((run, index) => {
    const fits = (!outcome.value || run.dataset.outcome === outcome.value) && words.every((word) => texts[index].includes(word));
    matches += fits;
    run.hidden = !fits || (matches > limit && `#${run.id}` !== location.hash);
  });
  found.value = `${matches.toLocaleString("en")} of ${runs.length.toLocaleString("en")}`;
  more.hidden = matches <= limit;
}

function follow() {
  show();
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", () => { limit = PAGE; show(); });
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => { limit += 4 * PAGE; show(); });
  addEventListener("hashchange", follow);
  follow();
}
