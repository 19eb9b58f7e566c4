// The page as a tree of deskhand's roles and states, with each element's place in the frame's viewport.
const pairs = (table) => new Map(Object.entries(table).flatMap(([role, names]) => names.split(" ").map((name) => [name, role])));
const BY_TAG = pairs({
  button: "button summary", combobox: "select", textfield: "textarea", heading: "h1 h2 h3 h4 h5 h6", image: "img svg video",
  canvas: "canvas embed object", list: "ul ol menu", listitem: "li option", table: "table", row: "tr", cell: "td", columnheader: "th",
  dialog: "dialog", progressbar: "progress meter", document: "iframe frame",
});
const BY_TYPE = pairs({ button: "button submit reset image file", checkbox: "checkbox", radiobutton: "radio", slider: "range", incrementor: "number" });
const BY_ARIA = pairs({
  button: "button", link: "link", checkbox: "checkbox switch", radiobutton: "radio", textfield: "textbox searchbox", combobox: "combobox",
  slider: "slider", incrementor: "spinbutton", progressbar: "progressbar meter", heading: "heading", image: "img image",
  list: "list listbox", listitem: "listitem option", tree: "tree", treeitem: "treeitem", table: "table grid treegrid", row: "row",
  cell: "cell gridcell rowheader", columnheader: "columnheader", menubar: "menubar", menu: "menu",
  menuitem: "menuitem menuitemcheckbox menuitemradio", tablist: "tablist", tab: "tab", toolbar: "toolbar", tooltip: "tooltip",
  dialog: "dialog alertdialog", alert: "alert", statusbar: "status", group: "group none presentation",
});
// Their words name them, so they are read whole even if only a part shows.
const WORDED = new Set(["button", "togglebutton", "link", "checkbox", "radiobutton", "heading", "tab", "menuitem", "row"]);
const MAY_TAKE_CLICKS = new Set(["group", "image", "listitem", "row", "cell"]);
// These only set a style, and do not break a run of text.
const STYLING = new Set("b i em strong code small sub sup u s mark abbr font kbd q cite time bdi wbr slot".split(" "));
const GRIPS = /^(pointer|grab|move)$/;
const EDITS_IN_PLACE = /(?<!non-?|not-|un)editable|inline-?edit|inplace/i;
const MAX_DEPTH = 150, MAX_VALUE = 10000, MAX_NODES = 50000, HIDDEN_SIZE = 4, ICON_SIZE = 48, MAX_SHAPE_PARTS = 40;

// It tells this document's elements from those of the next one in the same frame.
const token = Math.random().toString(36).slice(2, 9);
const numbers = new WeakMap(), elements = new Map(), forgetting = new FinalizationRegistry((id) => elements.delete(id));
// The text nodes of each run of text, which has no element.
const runs = new Map();
// The code editor that each hidden text area takes keys for.
const editors = new WeakMap();
let lastNumber = 0;

function idOf(element) {
  if (!numbers.has(element)) {
    const id = String(++lastNumber);
    numbers.set(element, id);
    elements.set(id, new WeakRef(element));
    forgetting.register(element, id);
  }
  return numbers.get(element);
}

function elementOf(id) {
  const found = id.includes("~") ? runs.get(id)?.[0].parentElement : elements.get(id)?.deref();
  return found?.isConnected ? found : null;
}

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

const isEditor = (element) => element.isContentEditable && !element.parentElement?.isContentEditable;
const takesValue = (element) => element.localName === "input" && VALUE_INPUTS.includes(element.type);
const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

function overlap(one, other) {
  const left = Math.max(one.left, other.left), right = Math.min(one.right, other.right);
  const top = Math.max(one.top, other.top), bottom = Math.min(one.bottom, other.bottom);
  return { left, top, right, bottom, isEmpty: right - left < 1 || bottom - top < 1 };
}

function place(box, clip) {
  const { left, top, right, bottom, isEmpty } = overlap(box, clip);
  return isEmpty ? undefined : [left, top, right - left, bottom - top].map(Math.round);
}

// A slider that is drawn with no role may keep its value in an input that does not show, inside it or next after it.
function hiddenRange(element) {
  const input = element.firstElementChild, next = element.nextElementSibling;
  if (next?.localName === "input" && /^(text|number|range)$/.test(next.type) && /^-?[\d.]+$/.test(next.value) && next.offsetHeight <= HIDDEN_SIZE && !isPassword(next)) {
    const handles = [...element.querySelectorAll("[class*=handle], [class*=thumb]")].filter(isVisible);
    if (handles.length === 1 && element.querySelector("[tabindex='0']") && !element.querySelector(`[role=slider], ${CONTROLS}`)) return next;
  }
  return input?.type === "range" && input.nextElementSibling && !input.checkVisibility() && !element.querySelector("[role=slider], input ~ input") ? input : null;
}

// Some menus give a role to their commands, and none to the entries that open a submenu.
const opensSubmenu = (element) => /^(true|menu)$/.test(element.ariaHasPopup) && /^menu(bar)?$/.test(element.parentElement?.role) && !element.querySelector(CONTROLS);

// The last word of one of its classes, as in `chip--selected`.
const classEnds = new Map();
const hasClass = (element, words) =>
  cached(classEnds, words, () => new RegExp(`(?<![a-z]|(?:not|non|un|half|has)-)(?:${words})(?!\\S)`, "i")).test(element?.getAttribute("class") ?? "");

// A tree may draw a row's checkbox as a bare picture, and tell its state only by a class.
const isPicturedBox = (element) => hasClass(element, "checkbox") && !element.textContent.trim() && Boolean(element.closest("[role=treeitem]"))
  && !hasClass(element.parentElement, "checkbox") && !element.parentElement.querySelector("input, [role=checkbox]");

function stateByClass(box) {
  const says = (words) => [box, box.parentElement].some((each) => hasClass(each, words));
  return says("undetermined|indeterminate|partial|half-checked") ? "mixed" : says("checked") ? "true" : null;
}

// Whether each tree's pictured boxes show which rows are selected. They do if a selected row's is drawn otherwise.
const followsSelection = new WeakMap();
// How each box has been drawn while its row was not selected. Under the pointer, only its own past tells of a change.
const looksWhileOff = new WeakMap();

const isSelected = (box) => box.closest("[role=treeitem]").ariaSelected === "true";
const look = (box) => [null, "::before", "::after"].map((part) => getComputedStyle(box, part))
  .map((style) => [style.backgroundImage, style.backgroundPosition, style.backgroundColor, style.content, style.maskImage]).join() + box.innerHTML;
const noteIfOff = (box) => !isSelected(box) && cached(looksWhileOff, box, () => new Set()).add(look(box));

function picturedState(box) {
  const tree = box.closest("[role=tree]") ?? document.body, told = stateByClass(box);
  if (told === "true") followsSelection.set(tree, false);
  if (told || noteIfOff(box)) return told ?? "false";
  if (looksWhileOff.get(box)?.has(look(box))) return "false";
  // The pointer changes a box's look too.
  const isOff = (each) => isPicturedBox(each) && !isSelected(each) && !stateByClass(each) && !each.matches(":hover");
  const off = box.matches(":hover") ? null : forNow(`boxes of ${idOf(tree)}`, () => [...tree.querySelectorAll("[class*=checkbox i]")].filter(isOff)).find(isVisible);
  if (off) followsSelection.set(tree, look(off) !== look(box));
  return String(followsSelection.get(tree) ?? true);
}

// A slider's handle that takes keys, and tells neither its role nor its value.
const isBareHandle = (element) => element.tabIndex >= 0 && hasClass(element, "handle|thumb") && hasClass(element.parentElement, "slider")
  && !hiddenRange(element.parentElement) && !element.parentElement.closest("[role=slider]") && !element.parentElement.querySelector("input, [role=slider]");

function kindOf(element) {
  const tag = element.localName, aria = BY_ARIA.get(element.getAttribute("role")?.trim().split(" ")[0]);
  if (isEditor(element)) return aria === "combobox" ? aria : "textfield";
  if (tag === "select" && (element.multiple || element.size > 1)) return "list";
  if (tag === "iframe") return "document";
  let role = aria ?? BY_TAG.get(tag) ?? "group";
  if (tag === "input" && (!aria || aria === "group")) role = BY_TYPE.get(element.type) ?? (element.parentElement?.role === "spinbutton" ? "incrementor" : "textfield");
  else if (/^(incrementor|textfield)$/.test(aria) && [...element.children].some(isField)) role = "group"; // only the field in it takes keys
  else if (role === "group" && (hiddenRange(element) || isBareHandle(element))) role = "slider";
  else if (role === "group" && isPicturedBox(element)) role = "checkbox";
  else if (tag === "th" && aria === "row") role = "columnheader";
  else if ((!aria || aria === "group") && opensSubmenu(element)) role = "menuitem";
  else if (tag === "a" && !aria && element.hasAttribute("href")) role = "link";
  else if (!aria && /^(table|row|cell|columnheader)$/.test(role) && isLayout(element.closest("table"))) role = "group";
  return role === "button" && element.hasAttribute("aria-pressed") ? "togglebutton" : role;
}

let layouts = new Map();
const isLayout = (table) => !table || cached(layouts, table, () => table.matches("[role=none], [role=presentation]") || Boolean(table.querySelector("table")));

// The words that a style sheet draws in an element. An icon font's glyph is no letter.
function styledWords(element) {
  const drawn = (side) => /^"([^"]*)"$/.exec(getComputedStyle(element, side).content)?.[1] ?? "";
  return collapse(["::before", "::after"].map(drawn).filter((words) => /[\p{L}\p{N}]{2}/u.test(words)).join(" "));
}

// A name that the element is given. One that comes from its words is left to the engine.
function labelOf(element, role) {
  const isNamed = element.hasAttribute("aria-labelledby") || element.hasAttribute("aria-label");
  if (isNamed || element.matches("input, select, textarea, progress, meter, img") || role === "textfield") return nameOf(element);
  const caption = element.matches("fieldset, table, svg") && element.querySelector(":scope > :is(legend, caption, title)");
  if (caption) return collapse(caption.textContent);
  if (element.localName === "option" || element.localName === "optgroup") return element.label;
  if (!element.title && !WORDED.has(role) && role !== "listitem") return "";
  return element.textContent.trim() ? "" : element.title || styledWords(element);
}

// A library may put the state of a pop-up on a wrapper round the button that it is given.
const openerRound = (element, role) =>
  role === "button" && element.parentElement?.ariaHasPopup && element.parentElement.children.length === 1 && kindOf(element.parentElement) === "group" ? element.parentElement : null;

function statesOf(element, role, focus) {
  const states = [], add = (name, holds) => holds && states.push(name);
  const isBox = role === "checkbox" || role === "radiobutton";
  // A tree's checkbox may be only a picture of whether its row is selected.
  const ofRow = isBox && element.localName !== "input" ? element.closest("[role=treeitem], [role=row], [role=option]")?.ariaSelected : null;
  const checked = element.ariaChecked ?? element.ariaPressed ?? (isBox && element.role !== role && isPicturedBox(element) ? picturedState(element) : ofRow);
  const expanded = element.localName === "summary" ? String(element.parentElement.open) : element.ariaExpanded ?? openerRound(element, role)?.ariaExpanded;
  const isText = (isField(element) && element.localName !== "select" && role !== "slider") || isEditor(element);
  add("focused", element === focus);
  add("checkable", isBox || checked);
  add("checked", element.checked === true || checked === "true");
  add("mixed", (isBox && element.indeterminate) || checked === "mixed");
  add("selectable", element.ariaSelected || element.localName === "option");
  add("multiselectable", role === "list" && (element.multiple || element.ariaMultiSelectable === "true"));
  // A table's row or a chip may say so only by a class. In a list, such a class may mark what the keys are on.
  const isMarked = !element.ariaSelected && (role === "row" || (role === "group" && element.tabIndex >= 0)) && hasClass(element, "selected");
  add("selected", element.ariaSelected === "true" || element.selected === true || isMarked);
  add("expanded", expanded === "true");
  add("collapsed", expanded === "false");
  add("disabled", role !== "group" && isDisabled(element));
  add("required", element.required === true || element.ariaRequired === "true");
  add("invalid", element.ariaInvalid === "true" || (isText && element.matches(":user-invalid")));
  add("busy", element.ariaBusy === "true");
  add("modal", role === "dialog" && (element.ariaModal === "true" || element.matches(":modal")));
  add(element.readOnly || element.ariaReadOnly === "true" ? "readonly" : "editable", isText);
  add("multiline", element.localName === "textarea" || (isEditor(element) && element.ariaMultiLine !== "false"));
  add("draggable", element.getAttribute("draggable") === "true");
  add("segmented", isText && takesValue(element));
  add("password", isText && isPassword(element));
  add("revealed", isText && isPassword(element) && !isMasked(element));
  return states;
}

// A box may draw its label inside itself, above its choice.
function withoutLabel(box) {
  const lines = textOf(box).split("\n");
  return lines.filter((line) => lines.length === 1 || line !== box.ariaLabel).join("\n");
}

// A code editor draws its lines in a pane, and takes keys in a hidden text area that holds little or none of them.
function codeEditor(element) {
  const holdsKeys = (each) => each.localName === "textarea" || (each.children.length === 1 && each.firstElementChild.localName === "textarea");
  const clip = element.children.length > 1 && element !== document.body && [...element.children].slice(0, 20).find(holdsKeys);
  const field = clip && (clip.querySelector("textarea") ?? clip);
  if (!field || isPassword(field) || !field.checkVisibility() || element.offsetHeight < 18) return null;
  if (![field, clip].some((each) => Math.min(each.offsetWidth, each.offsetHeight) <= HIDDEN_SIZE)) return null;
  const fills = (each) => each !== clip && 3 * each.offsetWidth * each.offsetHeight > 2 * element.offsetWidth * element.offsetHeight;
  // A grid takes its keys in the same way.
  const hasLines = (each) => each.querySelector("pre, [class*=line]") && !each.querySelector(`${CONTROLS}, table, [role=grid], [role=row]`);
  const pane = [...element.children].find((each) => fills(each) && hasLines(each));
  return pane ? { field, pane } : null;
}

// Lines are reused as they scroll, so their order is that of their places.
function drawnLines(pane) {
  const isBlock = (each) => !/^(inline|none)/.test(getComputedStyle(each).display), rows = new Map();
  for (const each of pane.querySelectorAll("pre, div")) {
    const isLine = each.textContent && ![...each.children].some(isBlock) && isVisible(each) && !each.matches("[class*=gutter], [class*=linenumber], [class*=cursor]");
    const box = isLine && each.getBoundingClientRect();
    if (box?.height) rows.set(Math.round(box.top), { element: each, box, text: each.textContent.replaceAll("\xa0", " ").replace(/[\u200b\ufeff]/g, "") });
  }
  const sorted = [...rows].sort(([one], [other]) => one - other).map(([, row]) => row), height = Math.min(...sorted.map((row) => row.box.height));
  // A blank line may show only as a gap.
  const gap = (at) => (at ? Math.max(0, Math.round((sorted[at].box.top - sorted[at - 1].box.bottom) / height)) : 0);
  const lines = sorted.flatMap((row, at) => [...Array(gap(at)).fill({ text: "" }), row]);
  return { lines, text: lines.map((line) => line.text).join("\n"), isFull: lines.length > 1 && (lines.length + 1) * height > pane.offsetHeight };
}

// A web component keeps its open list inside itself.
const showsOptions = (box) => matching("[role=option]", [box, box.shadowRoot ?? box]).some(isVisible);

function shownValue(element, role) {
  if (element.localName === "input" && element.type === "file") return [...element.files].map((file) => file.name).join(", ");
  if (isEditor(element)) return characters(element.childNodes, MAX_VALUE + 1).text.join("");
  if (role === "list") return null;
  if (role === "slider" && hiddenRange(element)) return hiddenRange(element).value;
  if (isField(element)) return valueOf(element);
  if (role === "combobox") return element.querySelector("input, ul, [role=list], [role=listbox]") || showsOptions(element) ? null : withoutLabel(element) || null;
  return element.ariaValueText ?? element.ariaValueNow ?? (role === "progressbar" && "value" in element ? String(element.value) : null);
}

// A wrapper of a pixel or so, which leaves its input to screen readers.
const hidesInput = (element) => element?.children?.length === 1 && /^(checkbox|radio|range)$/.test(element.firstElementChild.type)
  && Math.max(element.offsetWidth, element.offsetHeight) <= HIDDEN_SIZE && getComputedStyle(element).overflow !== "visible";

// A drop-down may leave its role, name and state to an input in such a wrapper. What is drawn round that stands for it.
function keptInput(box) {
  const wrapper = box.firstElementChild, input = wrapper?.firstElementChild;
  const isKept = input?.role === "combobox" && input.readOnly && wrapper.nextElementSibling && !box.role;
  return isKept && Math.max(wrapper.offsetWidth, wrapper.offsetHeight) <= HIDDEN_SIZE && wrapper.checkVisibility() ? input : null;
}

const wordsIn = (part) => (!isVisible(part) ? [] : [...part.childNodes].some((each) => each.data?.trim() && each.nodeType === Node.TEXT_NODE) ? [collapse(textOf(part))] : [...part.children].flatMap(wordsIn));
// Each chip is a choice of its own.
const drawnChoice = (box) => [...box.children].slice(1).filter((part) => !part.querySelector("[role=listbox], [role=tree]"))
  .flatMap(wordsIn).join(", ");

// One with no role at all is known by its class, or by the list that it hides.
const isBareDropDown = (box) => hasClass(box, "dropdown|select|multiselect") || [...box.children].some((each) => each.localName === "select" && !isVisible(each));

// A page may shrink an input, clip it or move it away, and draw its label or a slider's handle in its place.
function drawnFor(element, role = kindOf(element)) {
  if (role !== "checkbox" && role !== "radiobutton" && role !== "slider") return element;
  const box = element.getBoundingClientRect(), wrapper = hidesInput(element.parentElement) ? element.parentElement : null;
  const isHidden = wrapper || Math.min(box.width, box.height) <= HIDDEN_SIZE || box.right + scrollX < 0;
  if (!isHidden) return element;
  if (role !== "slider") return labelsOf(element).find(isVisible) ?? wrapper?.parentElement ?? element;
  // The handle too may have no size of its own, and then the track is taken.
  const handle = (wrapper ?? element).parentElement;
  return [handle, handle?.parentElement].find((each) => each?.offsetWidth > HIDDEN_SIZE && each.offsetHeight) ?? element;
}

// A field that only keeps the value of a widget which the page draws beside it. Neither the pointer nor Tab reaches it.
const isBacking = (element, box) => box.width <= HIDDEN_SIZE && (box.height <= HIDDEN_SIZE || element.localName === "select")
  && element.tabIndex < 0 && isField(element) && element !== focused();

// Some grids are built column by column, and only numbers tie a row's cells together.
function inRows(table) {
  const rows = new Map();
  const without = (node) => {
    const place = node.role === "cell" && elementOf(node.id);
    if (place?.ariaRowIndex) cached(rows, Number(place.ariaRowIndex), () => []).push([place, node]);
    else if (node.children && node.role !== "row") node.children = node.children.filter(without);
    return !place?.ariaRowIndex;
  };
  without(table);
  for (const [index, cells] of [...rows].sort(([one], [other]) => one - other)) {
    const children = cells.sort(([one], [other]) => one.ariaColIndex - other.ariaColIndex).map(([, node]) => node);
    const id = `${table.id}~row${index}`, boxes = children.map((each) => each.bounds).filter(Boolean);
    const start = (axis) => Math.min(...boxes.map((box) => box[axis])), size = (axis) => Math.max(...boxes.map((box) => box[axis] + box[axis + 2])) - start(axis);
    runs.set(id, [cells[0][0]]);
    table.children.push({ id, role: "row", children, ...(boxes.length ? { bounds: [start(0), start(1), size(0), size(1)] } : { states: ["offscreen"] }) });
  }
}

// A grid draws its fixed header and columns apart from the rest, so one row comes in pieces that share a number.
function joinRows(table) {
  const rows = new Map(), column = (cell) => Number(elementOf(cell.id)?.ariaColIndex);
  const gather = (holder) => holder.children?.forEach((node) => {
    const index = node.role === "row" && Number(elementOf(node.id)?.ariaRowIndex);
    if (index) cached(rows, index, () => []).push({ holder, node });
    else if (node.role === "group" || node.role === "scrollarea") gather(node);
  });
  gather(table);
  const pieces = [...rows.values()].flat(), isSplit = pieces.length > rows.size;
  if (!isSplit || !pieces.every(({ node }) => node.children.every(column))) return;
  const hasWords = (node) => Boolean(node.name || node.children?.some(hasWords));
  const joined = [...rows].sort(([one], [other]) => one - other).map(([, parts]) => {
    const cells = new Map(), widest = parts.reduce((one, other) => (other.node.children.length > one.node.children.length ? other : one));
    // A later piece lies over an earlier one.
    for (const cell of parts.flatMap(({ node }) => node.children)) if (hasWords(cell) || !cells.has(column(cell))) cells.set(column(cell), cell);
    widest.node.children = [...cells].sort(([one], [other]) => one - other).map(([, cell]) => cell);
    return widest;
  });
  for (const { holder, node } of pieces) holder.children = holder.children.filter((each) => each !== node);
  // The body's rows stay in what scrolls them.
  const isHead = ({ node }) => node.children.some((cell) => cell.role === "columnheader");
  for (const row of joined.filter((each) => !isHead(each))) row.holder.children.push(row.node);
  table.children.unshift(...joined.filter(isHead).map(({ node }) => node));
}

// It is no control apart, and may show the hand only under the pointer, which would change the option as it is pressed.
const fillsOption = (element) => element.parentElement?.role === "option" && element.parentElement.childNodes.length === 1;
const isRule = (element, box) => Math.min(box.width, box.height) < 8 && !element.childNodes.length;
// A table often has one listener for the icons of all its rows, and no script can see a listener.
const isCellsIcon = (element) => element.localName === "svg" && element.parentElement.matches("td, [role=cell], [role=gridcell]")
  && element.parentElement.children.length === 1 && !element.parentElement.textContent.trim();

// A page may hide an icon from screen readers, which have a key for it, though it is the pointer's only way.
const isBareIcon = (element) => !element.textContent.trim() && !element.matches("input") && !element.querySelector(CONTROLS)
  && Math.max(element.getBoundingClientRect().width, element.getBoundingClientRect().height) <= ICON_SIZE;

// A diagram or a chart is read for its words. Its bare shapes may be thousands, and count only beside a label.
const DRAWN_WORDS = "text, foreignObject", NEVER_DRAWN = "defs, title, desc, metadata, style, script, symbol, clipPath, mask, marker, pattern";
const isDiagram = (element, box) => !/^(img|image)$/.test(element.role) && Math.max(box.width, box.height) > ICON_SIZE && Boolean(element.querySelector(DRAWN_WORDS));
const isLabelledShape = (element) => element.matches("g, a") && element.querySelectorAll("text").length === 1 && element.getElementsByTagName("*").length <= MAX_SHAPE_PARTS;
// The shape that a label lies on. The group of the two stands for it.
function bodyOf(group) {
  if (!group.ownerSVGElement || !isLabelledShape(group)) return null;
  const label = group.querySelector("text").getBoundingClientRect();
  return [...group.children].find((each) => each instanceof SVGGeometryElement && GRIPS.test(getComputedStyle(each).cursor) && place(each.getBoundingClientRect(), label));
}

function isWorthReading(part) {
  if (part.matches(NEVER_DRAWN)) return false;
  if (part.closest(DRAWN_WORDS) || part.querySelector(DRAWN_WORDS)) return true;
  const shape = [part.parentElement, part.parentElement.parentElement].find((each) => each && isLabelledShape(each));
  return Boolean(shape) && bodyOf(shape) !== part;
}

// Reads elements. With `everything`, those that are out of view too.
function reader(everything) {
  const active = focused(), focus = active?.getRootNode().getElementById?.(active.getAttribute("aria-activedescendant")) ?? active;
  const range = document.createRange(), screen = viewport();
  let room = MAX_NODES, measured = null, lastBox = null;

  function flush(holder, run, around) {
    if (!run.nodes.length) return;
    const text = run.isVerbatim ? run.text.trim() : collapse(run.text);
    if (text) {
      const boxes = run.nodes.map((node) => (range.selectNodeContents(node), range.getBoundingClientRect())).filter((box) => box.width);
      const sides = (side) => boxes.map((box) => box[side]);
      const box = { left: Math.min(...sides("left")), top: Math.min(...sides("top")), right: Math.max(...sides("right")), bottom: Math.max(...sides("bottom")) };
      const id = `${holder.id}~${run.count++}`, bounds = place(box, around.clip);
      runs.set(id, run.nodes);
      if (bounds || around.everything) holder.children.push({ id, role: "text", name: text, bounds, states: bounds ? undefined : ["offscreen"] });
      else holder.omitted++;
    }
    Object.assign(run, { nodes: [], text: "", isVerbatim: false });
  }

  function fill(holder, element, style, around, run) {
    for (const child of element.localName === "select" ? element.children : childrenOf(element)) {
      if (child.nodeType === Node.TEXT_NODE && style.visibility === "visible" && (style.webkitTextSecurity ?? "none") === "none") {
        run.nodes.push(child);
        run.text += child.data;
        run.isVerbatim ||= /^(pre|break)/.test(style.whiteSpace);
      }
      if (child.nodeType !== Node.ELEMENT_NODE || (child.ownerSVGElement && !isWorthReading(child))) continue;
      if (child === element.firstElementChild && keptInput(element)) continue;
      if (child.ariaHidden === "true" && (around.inControl || !takesClicks(child, getComputedStyle(child), style) || !isBareIcon(child))) continue;
      const isPlain = child.localName === "span" ? !child.attributes.length : STYLING.has(child.localName) && !child.id && !child.role;
      if (!isPlain && !around.everything && isBelow(child)) {
        flush(holder, run, around);
        skip(holder, child, around);
        continue;
      }
      const own = getComputedStyle(child);
      if (own.display === "none") continue;
      if (isPlain && /^(inline|contents)$/.test(own.display) && !takesClicks(child, own, style)) {
        fill(holder, child, own, around, run);
      } else {
        flush(holder, run, around);
        visit(holder, child, own, style, around);
      }
    }
  }

  // Most of a long page is, and this is all that need be asked of it.
  function isBelow(element) {
    const box = (lastBox = element.getBoundingClientRect());
    measured = element;
    return box.top >= screen.bottom && Math.min(box.width, box.height) > HIDDEN_SIZE && box.right >= 0 && !within(active, element);
  }

  const takesClicks = (element, style, outer) =>
    !(element.localName === "label" && labelled(element))
    && ((GRIPS.test(style.cursor) && style.cursor !== outer.cursor) || element.hasAttribute("onclick") || element.getAttribute("draggable") === "true" || Boolean(bodyOf(element)));

  // What lies out of view is not walked. Only what is fixed in it can show.
  function skip(holder, element, around) {
    if (element.textContent.trim() || element.matches(CONTROLS) || element.querySelector(CONTROLS) || element.localName === "iframe") holder.omitted++;
    let last = null;
    for (const each of element.querySelectorAll("*")) {
      if (each.offsetParent !== null || last?.contains(each) || !each.checkVisibility()) continue;
      const style = getComputedStyle(each);
      if (style.position === "fixed") visit(holder, (last = each), style, style, around);
    }
  }

  // The text area stands for the whole editor.
  function editorNode(editor, { field, pane }, bounds) {
    const { text, isFull } = drawnLines(pane), states = [...statesOf(field, "textfield", focus), "drawn"];
    editors.set(field, editor);
    if (isFull) states.push("virtual");
    if (!bounds) states.push("offscreen");
    const label = editor.previousElementSibling?.matches("label") ? textOf(editor.previousElementSibling) : "";
    return { id: idOf(field), role: "textfield", name: label || nameOf(field), value: text.slice(0, MAX_VALUE), cut: Math.max(0, text.length - MAX_VALUE), states, bounds };
  }

  function visit(holder, shown, style, outer, around) {
    const kept = keptInput(shown), element = kept ?? controlOf(shown), role = kindOf(element), drawing = drawnFor(shown, role);
    const box = drawing === measured ? lastBox : drawing.getBoundingClientRect();
    if (role !== "group" && !around.isWanted && isBacking(shown, box)) return;
    const clip = style.position === "fixed" ? screen : style.position === "absolute" ? around.outerClip : around.clip;
    const clips = (style.overflowX !== "visible" || style.overflowY !== "visible") && shown !== document.body && !/^(inline|contents)$/.test(style.display)
      && !hidesInput(shown);
    const bounds = place(box, clip), hasSize = box.width >= 1 && box.height >= 1;
    if (!bounds && !around.everything && hasSize && !within(active, shown)) {
      const reach = { left: box.left, top: box.top, right: box.left + Math.max(box.width, shown.scrollWidth), bottom: box.top + Math.max(box.height, shown.scrollHeight) };
      if (clips || !place(reach, clip)) return skip(holder, shown, around);
    }
    if (around.depth > MAX_DEPTH || --room < 0) return void holder.omitted++;
    const drawn = role === "group" && style.visibility === "visible" && codeEditor(shown);
    if (drawn) return void holder.children.push(editorNode(shown, drawn, bounds));
    const isSeen = style.visibility === "visible", scrolls = clips && /auto|scroll/.test(style.overflowX + style.overflowY);
    const node = { id: idOf(shown), role: isSeen ? role : "group", bounds, identifier: element.getAttribute("id") || undefined, children: [], omitted: 0 };
    if (isSeen) {
      const value = role === "group" ? null : kept ? drawnChoice(shown) : shownValue(element, role);
      node.name = labelOf(element, role);
      node.states = statesOf(element, role, focus);
      if (value !== null) Object.assign(node, { value: value.slice(0, MAX_VALUE), cut: Math.max(0, value.length - MAX_VALUE) });
      if (MAY_TAKE_CLICKS.has(role) && !around.inControl && !fillsOption(shown) && (takesClicks(shown, style, outer) ? !isRule(shown, box) : isCellsIcon(shown))) node.states.push("clickable");
      else if (role === "group" && scrolls && (shown.scrollHeight > shown.clientHeight + 1 || shown.scrollWidth > shown.clientWidth + 1)) node.role = "scrollarea";
      if (!node.name && !isPicturedBox(shown) && (role !== "group" || node.states.includes("clickable")) && (!shown.textContent.trim() || shown.localName === "svg")) {
        node.classes = [shown, ...shown.querySelectorAll("[class]")].slice(0, 3).flatMap((each) => [...each.classList]);
      } else if ((role === "link" || role === "button" || node.states.includes("clickable")) && EDITS_IN_PLACE.test(shown.getAttribute("class"))) node.classes = ["editable"];
      else if (role === "group" && node.states.includes("clickable") && isBareDropDown(shown)) node.classes = ["dropdown"];
    }
    if (shown.ariaHidden === "true" && !around.isWanted) node.isHidden = true;
    if (role === "document") {
      const scale = box.width / shown.offsetWidth || 1, inset = (border, padding) => (border + parseFloat(padding)) * scale;
      node.frame = [box.left + inset(shown.clientLeft, style.paddingLeft), box.top + inset(shown.clientTop, style.paddingTop), scale];
    }
    const isLeaf = isEditor(element) || (!kept && element.matches("input, textarea, option")) || (element.localName === "svg" && (around.inControl || !isDiagram(element, box)))
      || (role === "slider" && hiddenRange(element)) || (role === "combobox" && (element.localName === "select" || node.value));
    if (!isLeaf && style.contentVisibility !== "hidden") {
      const inner = clips ? overlap(box, clip) : clip, run = { nodes: [], text: "", count: 0 };
      const inside = {
        clip: inner, outerClip: style.position === "static" && style.transform === "none" ? around.outerClip : inner, depth: around.depth + 1,
        everything: around.everything || (WORDED.has(role) && (Boolean(bounds) || shown === active)),
        inControl: around.inControl || Boolean(kept) || (WORDED.has(role) && role !== "row" && role !== "heading"),
      };
      fill(node, shown, style, inside, run);
      flush(node, run, inside);
      if (role === "table" && !element.querySelector("tr, [role=row] [role=gridcell]")) inRows(node);
      else if (role === "table") joinRows(node);
    }
    const shows = bounds || node.children.some((child) => child.bounds || !child.states?.includes("offscreen"));
    if (!shows) (node.states ??= []).push("offscreen");
    const isBlank = node.role === "group" && !node.children.length && !node.states?.includes("clickable");
    // What a closed fold hides has no size, and no scrolling would bring it in.
    if (clips && !hasSize && !shows && node.role === "group") return;
    if (isBlank && !around.isWanted) holder.omitted += node.omitted;
    else if (shows || around.everything || within(active, shown)) holder.children.push(node);
    else holder.omitted++;
  }

  return (element, isWanted) => {
    const holder = { children: [], omitted: 0 }, style = getComputedStyle(element);
    let clip = screen;
    for (let each = parentOf(element); isWanted && each && each !== document.body && style.position !== "fixed"; each = parentOf(each)) {
      if (each.nodeType === Node.ELEMENT_NODE && /auto|scroll/.test(getComputedStyle(each).overflow)) clip = overlap(each.getBoundingClientRect(), clip);
    }
    visit(holder, element, style, style, { clip, outerClip: clip, depth: 0, everything, isWanted });
    return holder;
  };
}

function optionsIn(holder) {
  return [...holder.children].filter((each) => each.matches("option:not([hidden]), optgroup")).map((each) => ({
    id: idOf(each), role: each.localName === "option" ? "menuitem" : "group", name: each.label,
    states: [...statesOf(each, "menuitem", null), "offscreen"], children: optionsIn(each),
  }));
}

Object.assign(api, {
  idOf,

  tree(everything, given) {
    hints = given;
    layouts = new Map();
    notePasswords(roots());
    if (runs.size > 4 * MAX_NODES) runs.clear();
    const top = document.body ?? document.documentElement, { children = [], omitted = 0 } = top ? reader(everything)(top) : {};
    const id = top ? idOf(document.documentElement) : "0", hasFocus = !top || [null, top, document.documentElement].includes(focused());
    return { token, title: document.title, size: [innerWidth, innerHeight], id, children, omitted, hasFocus, isLoading: document.readyState === "loading" };
  },

  // Each match as a node. Only the first few have their content, since one is wanted.
  find(selector, nth) {
    const found = search(selector), read = reader(true);
    if (typeof found === "string") return { fault: found };
    const nodes = found.map((each, at) => (at < 10 || (nth && at < nth) ? read(each, true).children[0] : null) ?? { id: idOf(each), role: "group" });
    return { token, nodes, hidden: found.length || "name" in parse(selector) ? 0 : matching(selector, roots()).length };
  },

  words(id) {
    const element = elementOf(id);
    return element && (isField(element) ? valueOf(element) : textOf(element));
  },

  options: (id) => (elementOf(id)?.localName === "select" ? optionsIn(elementOf(id)) : []),
});
