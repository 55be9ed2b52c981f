// Makes elements. Text only ever goes in as text, since words and names come from users' files.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** The server marks code with backticks. */
export function withCode(text) {
  return text.split("`").map((part, place) => (place % 2 ? element("code", {}, part) : part));
}

/** Give a menu its options, each a value and a label, unless it has them already. */
export function setOptions(menu, options) {
  const present = [...menu.options].map((option) => [option.value, option.textContent]);
  if (JSON.stringify(present) === JSON.stringify(options)) return;
  menu.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
}

/** Like `replaceChildren`, but the keyboard keeps its place. */
export function arrange(parent, children) {
  const present = [...parent.children];
  if (present.length === children.length && present.every((each, n) => each === children[n])) {
    return;
  }
  const focused = document.activeElement;
  parent.replaceChildren(...children);
  focused?.focus({ preventScroll: true });
}
