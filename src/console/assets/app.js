// Signs the user in, draws the frame, and shows the page that the address names.

import { all, session } from "./api.js";
import { clusterPage } from "./cluster.js";
import { discoveryPage } from "./discovery.js";
import { field, fill, form, h, options } from "./dom.js";
import { editPage, newPage } from "./editor.js";
import { fleetPage } from "./fleet.js";
import { rolloutsPage } from "./rollouts.js";
import { alertFor, attempt, empty, signOut } from "./widgets.js";

/** @type {Record<string, (view: View) => Child | Promise<Child>>} */
const PAGES = { "": fleetPage, clusters: clusterPage, new: newPage, edit: editPage, discover: discoveryPage, rollouts: rolloutsPage };
const PROJECT = "fleetwright.project";
const THEME = "fleetwright.theme";

let leaving = new AbortController();

function brand() {
  return h("a", { class: "brand", href: "#/" }, h("img", { src: "/console/icon.svg", alt: "" }), "Fleetwright");
}

/** @param {unknown} error */
function showSignIn(error) {
  const token = h("input", { type: "password", required: true, autocomplete: "off" });
  const signIn = () => {
    session.token = token.value.trim();
    void start();
  };
  const hint = h("p", { class: "muted" }, "Make one with ", h("code", {}, "fleetwright token create"), ". It stays in this tab.");
  const button = h("button", { class: "primary" }, "Sign in");
  fill(document.body, h("main", {}, form("card sign-in", signIn, brand(), field("Token", token), hint, !!error && alertFor(error), button)));
  token.focus();
}

function switchTheme() {
  const isDark = (document.documentElement.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  localStorage.setItem(THEME, (document.documentElement.dataset.theme = isDark ? "light" : "dark"));
}

/** @param {string[]} projects */
function showFrame(projects) {
  const main = h("main", { tabindex: -1 });
  const links = Object.entries({ "": "Fleet", rollouts: "Rollouts", discover: "Discover" });
  const nav = h("nav", { "aria-label": "Pages" });
  const picker = h("select", { "aria-label": "Project for changes", hidden: projects.length < 2 }, options(projects));
  picker.value = projects.find((name) => name === sessionStorage.getItem(PROJECT)) ?? projects[0] ?? "";

  async function show() {
    leaving.abort();
    const { signal } = (leaving = new AbortController());
    const [path = "", query] = location.hash.slice("#/".length).split("?");
    const [page = "", ...parts] = path.split("/");
    fill(nav, links.map(([name, text]) => h("a", { href: `#/${name}`, "aria-current": name === page && "page" }, text)));
    const view = { project: picker.value, projects, parts, query: new URLSearchParams(query), signal };
    await attempt(main, async () => {
      const content = Object.hasOwn(PAGES, page) ? await PAGES[page]?.(view) : empty("There is no such page.");
      if (!signal.aborted) fill(main, content);
    });
    main.focus({ preventScroll: true });
  }
  picker.onchange = () => {
    sessionStorage.setItem(PROJECT, picker.value);
    void show();
  };
  onhashchange = () => void (takeTokenFromLink() ? start() : show());
  const tools = [h("a", { href: "/docs" }, "API"), h("button", { onclick: switchTheme }, "Theme"), h("button", { onclick: signOut }, "Sign out")];
  fill(document.body, h("header", {}, brand(), nav, h("div", { class: "actions" }, picker, tools)), main);
  void show();
}

/** `fleetwright dev` prints such a link. A fragment is never sent, and this takes it out of the history. */
function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    session.token = token;
    history.replaceState(null, "", "#/");
  }
  return Boolean(token);
}

async function start() {
  if (!session.token) return showSignIn(null);
  try {
    showFrame((await all("/v1/projects")).map((project) => project.name));
  } catch (error) {
    showSignIn(error);
  }
}

const theme = localStorage.getItem(THEME);
if (theme) document.documentElement.dataset.theme = theme;
takeTokenFromLink();
void start();
