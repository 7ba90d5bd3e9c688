// Making elements and text. Users' text enters the page only through `element`, as text.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

const button = (className, onclick, ...children) => element("button", { type: "button", className, onclick }, ...children);
const quiet = (text) => text && element("p", { className: "quiet" }, text);
const formatted = (value) => value.toLocaleString("en", { maximumSignificantDigits: value % 1 ? 3 : 21 });
const counted = (count, plural) => `${formatted(count)} ${count === 1 ? plural.replace(/s$/, "") : plural}`;
const joined = (...parts) => parts.filter(Boolean).join(" · ");

// Let the next Tab go on from here, even if it is no control.
function focusOn(target, options) {
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus(options);
}
