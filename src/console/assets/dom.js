// Builds elements. Strings only ever become text nodes, so nothing that a user or a cloud wrote is markup.

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} attributes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === false || child === null || child === undefined) return [];
  return [typeof child === "number" ? child.toLocaleString("en") : child];
}

/**
 * Replaces what is in `parent`. The keyboard keeps its place.
 * @param {HTMLElement} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  const controls = () => [...parent.querySelectorAll("a, button")];
  const focused = controls().findIndex((control) => control === document.activeElement);
  parent.replaceChildren(...nodes(children));
  const successor = controls()[focused];
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * A form whose submit runs `action` in place of loading a page.
 * @param {string} className
 * @param {() => unknown} action
 * @param {...Child} children
 */
export function form(className, action, ...children) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    action();
  };
  return h("form", { class: className, onsubmit }, children);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

/**
 * @param {string[]} values
 * @param {Record<string, string>} labels
 */
export function options(values, labels = {}) {
  return values.map((value) => h("option", { value }, labels[value] ?? value));
}
