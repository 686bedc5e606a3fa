// The server renders each result as HTML. This script fetches it, and keeps the options in the URL.
const $ = (selector) => document.querySelector(selector);
const tabs = [...document.querySelectorAll("[data-tab]")];
const fields = (form) => [...form.elements].filter((one) => one.name && one.type !== "submit");
const given = (form) => Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
const newSeed = () => Math.floor(Math.random() * 1e9);
const play = $("#walk").elements.play;
let tab, latest = 0, path = [], walk = {}, timer;

async function refresh() {
  const options = tab === "walk" ? { path: JSON.stringify(path) } : given($("#" + tab));
  const own = given($("#corpus"));
  const { corpus, ...settings } = own.corpus ? own : {};
  history.replaceState(null, "", "?" + new URLSearchParams({ tab, ...options, ...settings }));
  sessionStorage.corpus = corpus ?? "";
  const turn = ++latest;
  let answer = { html: "" };
  if (tab !== "trace" || options.text) {
    const body = JSON.stringify({ ...options, ...settings, corpus, html: true });
    const headers = { "Content-Type": "application/json" };
    answer = await fetch("api/" + tab, { method: "POST", headers, body })
      .then((response) => response.json())
      .catch(() => ({ error: "The server does not answer. Is markovia serve still running?" }));
  }
  if (turn !== latest) return;
  $("#problem").hidden = !answer.error;
  $("#problem").textContent = answer.error ?? "";
  $("#result").innerHTML = answer.html ?? "";
  $("#about").textContent = answer.about ?? $("#about").textContent;
  walk = answer;
  clearTimeout(timer);
  if (walk.drawn === undefined || walk.drawn === null) play.ariaPressed = "false";
  if (play.ariaPressed === "true") timer = setTimeout(() => step(walk.drawn), 700);
}

function step(token) {
  if (token !== undefined && token !== null) path.push(token);
  walk = {};
  refresh();
}

function open(name) {
  tab = name;
  for (const button of tabs) {
    button.ariaCurrent = String(button.dataset.tab === name);
    $("#" + button.dataset.tab).hidden = button.dataset.tab !== name;
  }
  $("#generate").elements.seed.value ||= newSeed();
  refresh();
}

addEventListener("submit", (event) => {
  event.preventDefault();
  const action = event.submitter?.name;
  if (action === "fresh" && document.activeElement.name !== "seed") {
    event.target.elements.seed.value = newSeed();
  }
  if (event.target.id === "walk") {
    play.ariaPressed = String(action === "play" && play.ariaPressed !== "true");
    if (action === "back") path.pop();
    if (action === "restart" || (action === "play" && walk.drawn === null)) path = [];
  }
  step(action === "step" ? walk.drawn : null);
});
addEventListener("click", ({ target }) => {
  if (target.dataset.tab) open(target.dataset.tab);
  const choice = target.closest("[data-token]");
  if (choice) step(JSON.parse(choice.dataset.token));
});
$("#corpus").addEventListener("change", () => {
  path = [];
  refresh();
});

const saved = new URLSearchParams(location.search);
for (const field of [...document.forms].flatMap(fields)) {
  if (field.type === "checkbox") field.checked = saved.has(field.name);
  else if (saved.has(field.name)) field.value = saved.get(field.name);
}
$("#own").open = Boolean(($("#corpus").elements.corpus.value = sessionStorage.corpus ?? ""));
try {
  path = [...JSON.parse(saved.get("path"))];
} catch {} // a link without a walk
open(tabs.some((one) => one.dataset.tab === saved.get("tab")) ? saved.get("tab") : "generate");
