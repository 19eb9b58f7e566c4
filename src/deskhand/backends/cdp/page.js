// Runs in each frame, in an isolated world, as one function with `tree.js` and `input.js`. Each adds to `api`.
// This part has selectors, names, password fields, and the page as lines of text.
const CONTROLS = `a[href], button, input, select, textarea, summary, [onclick], [contenteditable]:not([contenteditable=false]),
  [role=button], [role=link], [role=checkbox], [role=radio], [role=switch], [role=tab], [role=menuitem], [role=option]`;
const ROLES = {
  a: "link", select: "combobox", checkbox: "checkbox", switch: "checkbox", radio: "radiobutton", range: "slider",
  link: "link", tab: "tab", menuitem: "menuitem", option: "listitem",
};
const ROLE_WORDS = [...Object.values(ROLES), "textfield", "button"];
const DEFAULT_NAMES = { submit: "Submit", reset: "Reset", file: "Choose file" };
const TYPED_INPUTS = ["text", "search", "url", "tel", "email", "number", "password"];
// Their keys depend on the locale, so they are given a value.
const VALUE_INPUTS = ["date", "time", "datetime-local", "month", "week", "color", "range"];
const OPAQUE = ["textarea", "select", "iframe", "noscript", "canvas", "video", "audio", "object"];
const PASSWORD_LABEL = new RegExp(`^(?:${passwordLabel})$`);
const MAX_ITEMS = 50000, MAX_GONE = 50;

const known = new Map();
// Each field that has ever been a password field: its name and place, and the fields that did not come in its place.
const passwords = new Map();
// The password fields that were seen in the window's accessibility tree.
let hints = [];

// Finding

// What takes long to find out, and holds until this request has been answered.
const forNow = (key, make) => cached(known, key, make);

const roots = () => forNow("roots", () => {
  const found = [document];
  for (const root of found) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let each; (each = walker.nextNode()); ) if (each.shadowRoot) found.push(each.shadowRoot);
  }
  return found;
});

const parentOf = (node) => node.assignedSlot ?? node.parentNode ?? node.host;
const collapse = (text) => text.replace(/\s+/g, " ").trim();
const fold = (name) => collapse(name.normalize("NFKC")).toLowerCase().replace(/(?<=\S) ?(:|\.\.\.)$/, "");
const isField = ({ localName: tag, type }) => (tag === "input" ? TYPED_INPUTS.includes(type) || VALUE_INPUTS.includes(type) : tag === "textarea" || tag === "select");
const isDisabled = (element) => element.matches(":disabled, [aria-disabled=true]");
const isMasked = (element) =>
  isField(element) && (element.type === "password" || (getComputedStyle(element).webkitTextSecurity ?? "none") !== "none");
const isPassword = (element) => passwords.has(element) || isMasked(element);

function within(node, outer) {
  while (node && node !== outer) node = parentOf(node);
  return Boolean(node);
}

function isVisible(element) {
  if (getComputedStyle(element).display === "contents") return Boolean(element.parentElement?.checkVisibility() ?? true);
  return element.checkVisibility({ visibilityProperty: true, checkVisibilityCSS: true });
}

// A styled checkbox is often a label whose own box is hidden.
const controlOf = (element) => (element.localName === "label" && /^(checkbox|radio|file)$/.test(element.control?.type) && !isVisible(element.control) ? element.control : element);
const isControl = (element) => controlOf(element).matches(CONTROLS);

const documentOrder = (one, other) => (one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1);
const matching = (css, among) => among.flatMap((root) => [...root.querySelectorAll(css)]);

const cached = (map, key, make) => map.get(key) ?? map.set(key, make()).get(key);

function grouped(elements, keyOf) {
  const groups = new Map();
  for (const element of elements) cached(groups, keyOf(element), () => []).push(element);
  return groups;
}

// A label may be tied to its checkbox only by a script, and by being alone with it.
function labelled(label) {
  const parts = label.control ? [] : [...(label.parentElement?.children ?? [])], box = parts.find((each) => each !== label);
  return label.control ?? (parts.length === 2 && box.matches("input:is([type=checkbox], [type=radio])") ? box : null);
}

// `element.labels` searches the whole page each time, and takes minutes over a table with a button in each row.
const labelsOf = (element) => forNow("labels", () => grouped(matching("label", roots()), labelled)).get(element) ?? [];

// CSS or a role, then perhaps a name. Nobody capitalizes a tag, so capitalized words are a name too.
function parse(selector) {
  if (/^\p{Lu}[\p{L}\p{N} '-]*$/u.test(selector)) return { css: "", name: fold(selector) };
  const [, css, part, name] = /^(.*?)\s*(~?)("(?:[^"\\]|\\.)*")$/s.exec(selector) ?? [];
  return name ? { css, name: fold(JSON.parse(name)), part: Boolean(part) } : { css: selector };
}

// The innermost elements that show these words.
function findByText(name, part, among) {
  const bare = (text) => fold(text).replaceAll(" ", ""), wanted = bare(name);
  const holding = matching("*", among).filter((each) => bare(each.textContent).includes(wanted) && isVisible(each));
  const outer = new Set(holding.map((each) => each.parentElement));
  return holding.filter((each) => !outer.has(each) && (part ? bare(textOf(each)).includes(wanted) : bare(textOf(each)) === wanted));
}

// "Show password" changes a field's type, or puts another field in its place.
function notePasswords(among) {
  const all = matching("input", among).filter((each) => TYPED_INPUTS.includes(each.type));
  const showing = new Set(all.filter(isVisible)), absent = [...passwords].filter(([each]) => !showing.has(each));
  for (const field of all) {
    const name = fold(nameOf(field)), box = field.getBoundingClientRect();
    const x = box.x + box.width / 2 + scrollX, y = box.y + box.height / 2 + scrollY;
    const replaces = ([old, was]) => {
      const inPlace = Math.abs(x - was.x) < box.width / 2 && Math.abs(y - was.y) < box.height / 2;
      const isSame = (name && name === was.name) || ["id", "name"].some((key) => field[key] && field[key] === old[key]);
      // Under another name it may be the next step of a form, which starts empty.
      return !was.others.has(field) && (isSame || (field.value && field.value === old.value) || (inPlace && (field.value || !name)));
    };
    const fits = (hint) => hint.title === document.title && (name ? name === fold(hint.name) : hint.length && hint.length === [...field.value].length);
    const isLabelled = PASSWORD_LABEL.test(name) || /\b(current|new)-password\b/.test(field.autocomplete);
    if (!isPassword(field) && !isLabelled && !hints.some(fits) && !(showing.has(field) && absent.some(replaces))) continue;
    if (showing.has(field) || !passwords.has(field)) passwords.set(field, { name, x, y, others: new WeakSet(showing) });
  }
  for (const [, was] of absent) was.others = new WeakSet(showing);
  for (const [old] of absent.filter(([each]) => !each.isConnected).slice(0, -MAX_GONE)) passwords.delete(old);
}

// Finds the visible matches of selectors. It caches, so make a new one for each request.
function finder() {
  const among = roots(), byCss = new Map(), byAttribute = new Map(), byName = new Map();
  notePasswords(among);
  const visible = (css) => {
    // A search of the page for each of thousands of links would take seconds.
    const [, all, attribute, value] = /^([a-z]+\[(name|href))="([^"\\]*)"\]$/.exec(css) ?? [];
    if (!all) return cached(byCss, css, () => matching(css, among).filter(isVisible));
    return cached(byAttribute, all, () => grouped(visible(`${all}]`), (each) => each.getAttribute(attribute))).get(value) ?? [];
  };
  const controls = (role) =>
    visible(`${CONTROLS}, label`).filter((each) => isControl(each) && (!role || roleOf(each) === role || each.localName === role));
  return (selector) => {
    const { css, name, part } = parse(selector), role = ROLE_WORDS.includes(css);
    if (name === undefined) return role && css !== "button" ? controls(css) : visible(css);
    if (css === "text") return findByText(name, part, among);
    const named = cached(byName, css, () => grouped(role || !css ? controls(css) : visible(css), (each) => fold(nameOf(each))));
    return part ? [...named].flatMap(([whole, elements]) => (whole.includes(name) ? elements : [])).sort(documentOrder) : named.get(name) ?? [];
  };
}

// React copies a password into its field's attribute, where [value^=a] could spell it out.
const probesPassword = (selector, among) =>
  /(value|\\|\/\*)[^=]*[\^$*~|]=/i.test(selector) && matching("input[value]", among).some((each) => isPassword(each) && each.value);

// Reading

function childrenOf(element) {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  if (element.localName === "slot" && element.assignedNodes().length) return element.assignedNodes();
  if (element.localName === "details" && !element.open) return element.querySelectorAll(":scope > summary");
  return OPAQUE.includes(element.localName) ? [] : element.childNodes;
}

// Lines of text, each followed by the controls in it. innerText would leave out shadow roots.
function walk(top) {
  const items = [];
  let line = "", controls = [], verbatim = false;
  const flush = () => {
    const text = (verbatim ? line.trimEnd() : line.replace(/ *\t */g, "\t").replace(/ +/g, " ").trim());
    items.push(...(text ? [text] : []), ...controls);
    line = "", controls = [], verbatim = false;
  };
  const visit = (node, style) => {
    if (items.length > MAX_ITEMS) return;
    if (node.nodeType === Node.TEXT_NODE && style.visibility === "visible" && style.webkitTextSecurity === "none") {
      const spaced = /^(pre|break)/.test(style.whiteSpace);
      const parts = spaced ? node.data.split("\n") : [node.data.replace(/[ \t\r\n]+/g, " ")];
      parts.forEach((part, index) => { if (index) flush(); line += part; verbatim ||= spaced; });
    }
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    const own = getComputedStyle(node), cell = own.display === "table-cell";
    if (own.display === "none") return;
    const apart = node.localName === "br" || !(cell || /^(inline|contents|ruby)/.test(own.display));
    if (apart) flush();
    if (own.contentVisibility !== "hidden") for (const child of childrenOf(node)) visit(child, own);
    if (isControl(node) && isVisible(node)) controls.push(node);
    if (apart) flush();
    else if (cell || own.display.startsWith("inline-")) line += cell ? "\t" : " ";
  };
  if (top) visit(top, null);
  flush();
  return items;
}

const textOf = (element) => walk(element).filter((item) => typeof item === "string").join("\n");

function valueOf(element) {
  if (isPassword(element)) return null;
  if (element.localName === "select") return [...element.selectedOptions].map((option) => option.label).join(", ");
  return isField(element) ? element.value : null;
}

const nameOf = (element) => forNow(element, () => findName(element));

// A widget may hide the field that has the label, and come next with a field of its own.
function replacedField(field) {
  if (!field.matches("input") || !isField(field)) return null;
  for (let each = field, depth = 0; each && depth < 4 && each.querySelectorAll("input:not([type=hidden])").length < 2; each = each.parentElement, depth++) {
    const before = each.previousElementSibling;
    if (before?.matches("input[type=text], input:not([type]), select, textarea")) return isVisible(before) ? null : before;
  }
  return null;
}

function findName(element) {
  const named = (element.getAttribute("aria-labelledby") ?? "").split(/\s+/).map((id) => element.getRootNode().getElementById(id));
  // What `aria-labelledby` points to counts though it is hidden, as the words of an icon's button often are.
  const given = named.filter(Boolean).map((each) => (isVisible(each) ? textOf(each) : each.textContent)).join(" ");
  const labels = given.trim() || labelsOf(element).map(textOf).join(" ");
  const own = isField(element) || element.isContentEditable ? "" : element.matches("input") ? element.getAttribute("value") ?? DEFAULT_NAMES[element.type] : textOf(element);
  const others = ["placeholder", "title", "alt"].map((name) => element.getAttribute(name));
  const names = [element.getAttribute("aria-label"), labels, own, ...others, element.querySelector("img[alt]")?.alt];
  return collapse(names.find((name) => name?.trim()) ?? labelsOf(replacedField(element) ?? element).map(textOf).join(" ")).slice(0, 2000);
}

function selectorOf(element) {
  const id = element.getAttribute("id"), tag = CSS.escape(element.localName);
  if (id) return `#${CSS.escape(id)}`;
  const fits = (name) => /^[^"\\\x00-\x1f]{1,80}$/.test(element.getAttribute(name) ?? "");
  const attribute = ["name", "href", "role"].find(fits);
  const css = attribute ? `${tag}[${attribute}="${element.getAttribute(attribute)}"]` : tag;
  const name = attribute === "href" || (attribute === "name" && isField(element)) || !isControl(element) ? "" : nameOf(element);
  return name && name.length <= 80 ? `${css} ${JSON.stringify(name)}` : css;
}

function roleOf(shown) {
  const element = controlOf(shown);
  const kind = element.getAttribute("role") ?? (element.localName === "input" ? element.type : element.localName);
  const other = isField(element) || element.isContentEditable ? "textfield" : element.matches(CONTROLS) ? "button" : "text";
  return Object.hasOwn(ROLES, kind) ? ROLES[kind] : other;
}

function describe(shown) {
  const element = controlOf(shown);
  const states = {
    checked: element.checked === true || element.ariaChecked === "true",
    selected: element.ariaSelected === "true",
    expanded: element.ariaExpanded === "true",
    disabled: isDisabled(element),
    readonly: element.readOnly === true,
    password: isPassword(element),
    revealed: isPassword(element) && !isMasked(element),
  };
  return {
    role: roleOf(shown),
    name: nameOf(shown),
    value: valueOf(element),
    states: Object.keys(states).filter((name) => states[name]),
    selector: selectorOf(shown),
  };
}

// The visible matches, or else why there can be none.
function search(selector) {
  try {
    const find = finder();
    return probesPassword(selector, roots()) ? "could spell out a password" : find(selector);
  } catch (error) {
    if (error.name === "SyntaxError") return "is not a selector";
    throw error;
  }
}

Object.assign(api, {
  forget: () => known.clear(),

  outline() {
    const find = finder(), places = new Map();
    const items = walk(document.body ?? document.documentElement).map((item) => {
      if (typeof item === "string") return item;
      const control = describe(item);
      const numbered = () => new Map(find(control.selector).map((each, index) => [each, index]));
      return { ...control, index: cached(places, control.selector, numbered).get(item) ?? -1 };
    });
    return { items, cut: items.length > MAX_ITEMS };
  },

  count(selectors) {
    const find = finder();
    return selectors.map((selector) => find(selector).length);
  },

  hint: (given) => void (hints = given),
  parsed: () => document.readyState !== "loading",
  showing: () => document.visibilityState === "visible",
});
