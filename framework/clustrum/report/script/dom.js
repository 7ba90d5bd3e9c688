// Making elements and text. Users' text enters the page only through `element`, as text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  return fill(made, children);
}

/**
 * Replace all that an element holds. Children that are false or empty are passed over.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  /** @type {(child: Child) => (Node | string)[]} */
  const flat = (child) =>
    Array.isArray(child) ? child.flatMap(flat) : child instanceof Node ? [child] : child ? [`${child}`] : [];
  parent.replaceChildren(...flat(children));
  return parent;
}

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
export const all = (selector, root = document) => [
  .../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(selector)),
];

/**
 * Return an element that the template always has.
 * @template {Element} Kind
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => Kind} kind
 */
export function one(root, selector, kind) {
  const found = root.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`The page has no ${selector}`);
}

/** @type {(className: string, onclick: () => void, ...children: Child[]) => HTMLButtonElement} */
export const button = (className, onclick, ...children) =>
  element("button", { type: "button", className, onclick }, children);

/** @type {(...children: Child[]) => HTMLElement} */
export const quiet = (...children) => element("p", { className: "quiet" }, children);

/** @param {number} value */
export const formatted = (value) => value.toLocaleString("en", { maximumSignificantDigits: value % 1 ? 3 : 21 });

/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;

/** @type {(count: number, plural: string) => string} */
export const counted = (count, plural) => `${formatted(count)} ${count === 1 ? singular(plural) : plural}`;

/** @param {string} plural */
export const singular = (plural) => plural.replace(/ries$/, "ry").replace(/s$/, "");

/** @param {string} text */
export const capitalised = (text) => `${text[0].toUpperCase()}${text.slice(1)}`;

/** @param {...unknown} parts */
export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {Element} target */
export const isShown = (target) => target.checkVisibility();

/**
 * Let the next Tab go on from here, even if it is no control.
 * @param {HTMLElement} target
 * @param {FocusOptions} [options]
 */
export function focusOn(target, options) {
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus(options);
}
