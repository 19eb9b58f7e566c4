// Aiming, the caret, and what input has done. Keys and clicks themselves are sent by the browser.
const EVENTS = "pointerdown mousedown pointerup mouseup click dblclick contextmenu keydown keypress keyup input change submit drop".split(" ");
const WATCH_MS = 60000;

// Aiming

function elementAt(x, y) {
  let found = document.elementFromPoint(x, y), inner;
  while ((inner = found?.shadowRoot?.elementFromPoint(x, y)) && inner !== found) found = inner;
  return found;
}

// A page may draw a checkbox over its own, or a choice over the field in which one searches for it.
function standsIn(hit, element) {
  const box = hit.getBoundingClientRect(), around = element.parentElement?.parentElement;
  const isDrawnOver = element.matches("[type=checkbox], [type=radio], input[role=combobox]");
  return isDrawnOver && box.height <= 48 && !hit.matches(CONTROLS) && within(hit, around);
}

// An upload button is often only a picture, under a file input that cannot be seen. Nothing else there takes clicks.
const uploadsFor = (hit, element) => hit.matches("input[type=file]") && getComputedStyle(hit).opacity === "0" && within(element, hit.parentElement)
  && [...hit.parentElement.querySelectorAll(CONTROLS)].every((each) => each === hit || within(element, each));

// A filled drop-down often has a cross where its arrow was, and one on each chip.
function emptiesBox(hit, element) {
  if (element.role !== "combobox") return false;
  for (let each = hit; each?.getAttribute && !within(element, each); each = parentOf(each)) {
    const isSmall = each.getBoundingClientRect().width <= 48;
    if (isSmall && /\b(clear|clean|close|remove|delete|deselect)\b/i.test(`${each.getAttribute("class")} ${each.ariaLabel}`.replaceAll("_", " "))) return true;
  }
  return false;
}

function scrollerOf(element) {
  for (let each = element; each && each !== document.documentElement; each = parentOf(each)) {
    const overflows = each.scrollHeight > each.clientHeight + 1 || each.scrollWidth > each.clientWidth + 1;
    if (overflows && /auto|scroll/.test(getComputedStyle(each).overflow)) return each;
  }
  return document.scrollingElement ?? document.documentElement;
}

// Text

// The characters that some nodes show, and before each its place in the document.
function characters(nodes, most = Infinity) {
  const text = [], spots = [];
  let owed = null, last = null;
  const add = (character, spot) => {
    if (owed) text.push("\n"), spots.push(owed);
    owed = null;
    if (character) text.push(character), spots.push(spot);
  };
  const visit = (node) => {
    if (text.length >= most) return;
    if (node.nodeType === Node.TEXT_NODE) {
      const style = getComputedStyle(node.parentElement ?? document.documentElement), keeps = /^(pre|break)/.test(style.whiteSpace);
      if ((style.webkitTextSecurity ?? "none") !== "none") return;
      let offset = 0;
      for (const character of node.data) {
        const isSpace = !keeps && /[ \t\r\n]/.test(character);
        if (!isSpace || !(owed || [undefined, " ", "\n"].includes(text.at(-1)))) {
          add(isSpace ? " " : character, [node, offset]);
          last = [node, offset + character.length];
        }
        offset += character.length;
      }
    } else if (node.localName === "br") {
      // The last one of a block only gives an empty line its height.
      add("");
      owed = last = [node.parentNode, [...node.parentNode.childNodes].indexOf(node)];
    } else if (node.nodeType === Node.ELEMENT_NODE) {
      const { display } = getComputedStyle(node), isBlock = !/^(inline|contents|none)/.test(display);
      if (isBlock) owed ??= last;
      if (display !== "none" && !isPassword(node)) childrenOf(node).forEach(visit);
      if (isBlock) owed ??= last;
    }
  };
  nodes.forEach(visit);
  return { text, spots, last };
}

const isTyped = (element) => isField(element) && element.localName !== "select";
const contentOf = (id, element) => characters(runs.get(id) ?? element.childNodes);
const pointsIn = (text, units) => [...text.slice(0, units)].length;
const unitsIn = (text, points) => (points < 0 ? text.length : [...text].slice(0, points).join("").length);

// The text, and the ends of its selection in characters. A field that lacks the focus has its caret at the end.
function textState(id, element) {
  if (isTyped(element)) {
    const { value, selectionStart: start, selectionEnd: end } = element, length = [...value].length;
    if (focused() !== element) return [value, length, length];
    // A field for an address or a number does not say where its caret is.
    if (typeof start !== "number") return [value, value && getSelection().toString() === value ? 0 : length, length];
    return [value, pointsIn(value, start), pointsIn(value, end)];
  }
  const { text, spots } = contentOf(id, element), selection = element.getRootNode().getSelection?.() ?? getSelection();
  const range = selection.rangeCount ? selection.getRangeAt(0) : null;
  if (!range?.intersectsNode(element) || (isEditor(element) && focused() !== element)) return [text.join(""), text.length, text.length];
  const before = (toStart) => {
    const end = range.cloneRange();
    end.collapse(toStart);
    const at = spots.findIndex((spot) => end.comparePoint(...spot) >= 0);
    return at < 0 ? text.length : at;
  };
  return [text.join(""), before(true), before(false)];
}

// A slider with no role may take its keys in a part.
const keysOf = (element) => (hiddenRange(element) && element.querySelector("[tabindex='0']")) || controlOf(element);

// Where the caret was in each editor that we took the focus from. A field remembers that itself.
const carets = new WeakMap();

function keepCaret() {
  if (focused()?.isContentEditable && getSelection().rangeCount) carets.set(focused(), getSelection().getRangeAt(0).cloneRange());
}

// In a tab or a window that is not in front, Firefox moves the focus and tells the page nothing, not even of a field's change.
const FOCUS_EVENTS = "mozInnerScreenX" in window ? ["focusin", "focusout"] : [];
let lastFocused = null, wasTold = false;

function tellFocus() {
  if (!action || !FOCUS_EVENTS.length) return;
  const old = lastFocused, now = (lastFocused = focused()), isKnown = wasTold || document.hasFocus();
  wasTold = false;
  if (old === now || isKnown) return;
  const inner = (element) => (element?.isConnected && element !== document.body ? element : null);
  const tell = (element, name, other) =>
    inner(element)?.dispatchEvent(new FocusEvent(name, { bubbles: FOCUS_EVENTS.includes(name), composed: true, relatedTarget: inner(other) }));
  // At `blur`, Firefox itself sends a field's `change`.
  for (const name of ["blur", "focusout"]) tell(old, name, now);
  if (focused() === now) for (const name of ["focus", "focusin"]) tell(now, name, old);
  // A listener may have passed the focus on.
  if (focused() !== now) setTimeout(tellFocus);
}

const onFocus = (event) => (wasTold ||= event.isTrusted);

function takeFocus(element) {
  if (focused() === element) {
    // A frame's body counts as its active element even while keys go to another frame.
    if (element === document.body) element.focus({ preventScroll: true });
    return true;
  }
  keepCaret();
  element.focus({ preventScroll: true });
  tellFocus();
  if (focused() !== element) return false;
  if (typeof element.selectionStart === "number") element.setSelectionRange(element.value.length, element.value.length);
  else if (isEditor(element) || (isTyped(element) && !takesValue(element))) getSelection().modify("move", "forward", "documentboundary");
  // In a window that is not in front, Firefox gives an empty editor the focus and no caret.
  if (isEditor(element) && !element.textContent && !element.getRootNode().host && !element.contains(getSelection().anchorNode)) getSelection().collapse(element, 0);
  return true;
}

// The point just before a character of a code editor's text, or at the end of its line. None on a blank line.
function pointBefore(lines, index) {
  const line = lines.find(({ text }) => index <= [...text].length || ((index -= [...text].length + 1), false));
  if (!line?.text) return null;
  const walker = document.createTreeWalker(line.element, NodeFilter.SHOW_TEXT), range = document.createRange();
  let box;
  while (walker.nextNode()) {
    for (const { 0: character, index: at } of walker.currentNode.data.matchAll(/[^\u200b\ufeff]/gu)) {
      range.setStart(walker.currentNode, at);
      range.setEnd(walker.currentNode, at + character.length);
      box = range.getBoundingClientRect();
      if (!index--) return { clientX: box.left + 1, clientY: box.top + box.height / 2 };
    }
  }
  return { clientX: box.right - 1, clientY: box.top + box.height / 2 };
}

// What we last selected in each code editor, as its text and the two ends.
const drawnSelections = new WeakMap();
const linesOf = (field) => drawnLines(codeEditor(editors.get(field))?.pane ?? editors.get(field));

// A code editor keeps its selection to itself, so it is given a click and then one with Shift.
// Arrow keys could not be counted, since it may be scrolled, fold lines or step over an indent.
function selectDrawn(field, start, end) {
  const editor = editors.get(field);
  editor.scrollIntoView({ block: "nearest", behavior: "instant" });
  const { lines, text } = linesOf(field), points = [start, end].map((index) => pointBefore(lines, index));
  const hitAt = (point) => point && elementAt(point.clientX, point.clientY);
  if (!points.every((point) => hitAt(point) && within(hitAt(point), editor)) || !takeFocus(field)) return false;
  for (const point of start === end ? points.slice(1) : points) {
    const event = { ...point, bubbles: true, cancelable: true, composed: true, view: window, detail: 1, shiftKey: point !== points[0] && start !== end };
    for (const [name, buttons] of [["down", 1], ["up", 0]]) {
      hitAt(point).dispatchEvent(new PointerEvent(`pointer${name}`, { ...event, buttons, pointerType: "mouse", isPrimary: true }));
      hitAt(point).dispatchEvent(new MouseEvent(`mouse${name}`, { ...event, buttons }));
    }
  }
  drawnSelections.set(field, [text, start, end]);
  return true;
}

// Known only while the text area bears it out. An editor selects the same words there, so that they can be copied.
function drawnState(field) {
  const [text, start, end] = drawnSelections.get(field) ?? [], held = field.value.slice(field.selectionStart, field.selectionEnd);
  return held && text && held === [...text].slice(start, end).join("") && text === linesOf(field).text ? [text, start, end] : null;
}

// An `end` of -1 is the end of the text.
function select(id, element, start, end) {
  if (editors.has(element) && end >= 0) return selectDrawn(element, start, end);
  if ((isTyped(element) || isEditor(element)) && !takeFocus(element)) return false;
  const [text, ...now] = textState(id, element), length = [...text].length;
  if (end < 0) end = length;
  if (now[0] === start && now[1] === end && focused() === element) return true;
  if (typeof element.selectionStart === "number") element.setSelectionRange(unitsIn(text, start), unitsIn(text, end));
  else if (isTyped(element)) return start === 0 && end === length && (element.select(), true);
  else if (start === 0 && end === length && isEditor(element)) getSelection().selectAllChildren(element);
  else {
    const { spots, last } = contentOf(id, element), at = (index) => spots[index] ?? last ?? [element, 0];
    getSelection().setBaseAndExtent(...at(start), ...at(end));
  }
  return true;
}

function announce(element) {
  for (const name of ["input", "change"]) element.dispatchEvent(new Event(name, { bubbles: true, composed: true }));
  return true;
}

// What input has done

// A framework draws its answer within a few frames of the event.
const PROMPT_MS = 60;
let action = null, observer = null, watchTimer = 0, wantsFrames = false;
// The elements that have changed with no action under way, or late in one.
const restless = new WeakSet();

function differs(record) {
  if (record.type === "attributes") return record.oldValue !== record.target.getAttributeNS(record.attributeNamespace, record.attributeName);
  if (record.type === "characterData") return record.oldValue !== record.target.data;
  if (record.addedNodes.length !== record.removedNodes.length) return true;
  const [added, removed] = [record.addedNodes, record.removedNodes].map((nodes) => [...nodes].map((node) => node.outerHTML ?? node.data).join(""));
  return added !== removed;
}

function onMutations(records) {
  for (const record of records.filter(differs)) {
    const element = record.type === "characterData" ? record.target.parentNode ?? record.target : record.target;
    // Observers run as each listener returns, so a change that comes during the event was made by that listener.
    const isDirect = Boolean(action?.event?.eventPhase);
    if (!action) restless.add(element);
    else {
      // A ticker is not waited for.
      if (isDirect || !action.changed.has(element)) action.last = performance.now();
      action.changed.add(element);
      action.prompt ||= performance.now() - action.event?.timeStamp < PROMPT_MS;
      action.fresh ||= !restless.has(element);
      if (isDirect) action.styled.add(element);
      action.direct ||= isDirect && record.type !== "attributes";
    }
  }
}

function onEvent(event) {
  if (!action || !event.isTrusted) return;
  action.event = event;
  // This is the last chance to see how a box is drawn under the pointer before its row is selected.
  if (event.type === "pointerdown" && event.target.nodeType === Node.ELEMENT_NODE && isPicturedBox(event.target)) noteIfOff(event.target);
  if (event.type === "input") action.styled.add(event.composedPath()[0]);
  tellFocus();
}

// A style sheet goes from an element to those in it and beside it. A change anywhere else may be a clock's.
const mayBeRestyled = (element) => [...action.styled].some((each) => within(element, parentOf(each)));

const onScroll = () => action && (action.last = performance.now());
// The browser's own menu would open on the person's screen, and take their keys.
const withoutMenu = (event) => event.preventDefault();

function end() {
  action = null;
  for (const name of EVENTS) removeEventListener(name, onEvent, true);
  for (const name of FOCUS_EVENTS) removeEventListener(name, onFocus, true);
  removeEventListener("scroll", onScroll, true);
  removeEventListener("contextmenu", withoutMenu);
}

function begin() {
  observer ??= new MutationObserver(onMutations);
  end();
  keepCaret();
  onMutations(observer.takeRecords());
  for (const root of roots()) observer.observe(root, { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true });
  clearTimeout(watchTimer);
  watchTimer = setTimeout(() => (observer.disconnect(), end()), WATCH_MS);
  action = { changed: new Set(), styled: new Set(), last: -Infinity, scroll: [scrollX, scrollY].join(), animations: new Set(document.getAnimations()) };
  lastFocused = focused(), wasTold = false;
  for (const name of EVENTS) addEventListener(name, onEvent, true);
  for (const name of FOCUS_EVENTS) addEventListener(name, onFocus, true);
  addEventListener("scroll", onScroll, true);
  addEventListener("contextmenu", withoutMenu);
}

// Whether a transition that the action began is moving something, or fading it in.
const isAnimating = () => document.getAnimations().some((each) =>
  each.playState === "running" && !action.animations.has(each) && each.effect?.getComputedTiming().endTime < 1000
  && !/color|shadow|outline|background/.test(each.transitionProperty ?? ""));

// Each of these takes an element's id, and answers null if that has gone.
const ON_ELEMENT = {
  // The ids from what a click at a point would reach instead of the element, outwards. None if it reaches the element.
  cover(id, element, x, y) {
    const hit = elementAt(x, y), ids = [];
    const reaches = () => [editors.get(element) ?? drawnFor(element), element, ...labelsOf(element)].some((each) => within(hit, each)) || standsIn(hit, element) || uploadsFor(hit, element);
    if (!hit || (reaches() && !emptiesBox(hit, element))) return ids;
    // Words take no clicks of their own, and what ignores the pointer passes them on to what holds it.
    // But an open list may make the whole page ignore it, and a click would then only close that list.
    const isInert = hit === document.documentElement && document.body && getComputedStyle(document.body).pointerEvents === "none";
    if ((id.includes("~") || getComputedStyle(element).pointerEvents === "none") && within(element, hit) && !isInert) return ids;
    // In a drawing, a label lies beside the shape that takes its clicks.
    if (element.ownerSVGElement && hit.ownerSVGElement && getComputedStyle(element).pointerEvents === "none" && within(element, hit.parentNode)) return ids;
    for (let each = hit; each; each = parentOf(each)) if (each.nodeType === Node.ELEMENT_NODE) ids.push(idOf(each));
    return ids;
  },

  reveal(id, element) {
    drawnFor(element).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    if (runs.has(id)) {
      const range = document.createRange(), area = scrollerOf(element);
      range.selectNodeContents(runs.get(id)[0]);
      const middle = area === document.scrollingElement ? innerHeight / 2 : area.getBoundingClientRect().top + area.clientHeight / 2;
      area.scrollBy({ top: range.getBoundingClientRect().top - middle, behavior: "instant" });
    }
    return true;
  },

  position(id, element) {
    const area = scrollerOf(element), share = (done, room) => (room < 1 ? null : room - Math.abs(done) < 1 ? 1 : Math.abs(done) / room);
    return [share(area.scrollLeft, area.scrollWidth - area.clientWidth), share(area.scrollTop, area.scrollHeight - area.clientHeight)];
  },

  text(id, element) {
    if (editors.has(element)) return drawnState(element);
    const isProse = runs.has(id) || /^(group|heading|listitem|cell)$/.test(kindOf(element));
    return !isPassword(element) && (isTyped(element) || isEditor(element) || isProse) ? textState(id, element) : null;
  },

  length: (id, element) => [...textState(id, element)[0]].length,
  isFocused: (id, element) => [keysOf(element), element].includes(focused()) || (element === document.documentElement && focused() === document.body),
  focus: (id, element) => takeFocus(keysOf(element)),

  giveBack(id, element) {
    element.focus();
    tellFocus();
    if (carets.has(element)) getSelection().removeAllRanges(), getSelection().addRange(carets.get(element));
    return true;
  },

  // Many pages read a field only when a key comes up. Firefox sends none that has not gone down.
  keyUp: (id, element, key) => element.dispatchEvent(new KeyboardEvent("keyup", { key, bubbles: true, composed: true })),
  blur: (id, element) => (element.blur(), tellFocus(), true),
  select,
  // In one step, so that the focus cannot move to another frame in between.
  fill: (id, element, text) => select(id, element, 0, -1) && isMasked(element) && document.execCommand("insertText", false, text),
  isSelect: (id, element) => element.localName === "select",

  choose(id, option) {
    const holder = option.closest("select");
    if (!holder) return false;
    holder.selectedIndex = option.index;
    return announce(holder);
  },

  range(id, shown) {
    const element = hiddenRange(shown) ?? shown;
    const isSlider = element.type === "range", ends = [element.min || element.ariaValueMin || (isSlider ? "0" : ""), element.max || element.ariaValueMax || (isSlider ? "100" : "")];
    return ends.every((end) => end && Number.isFinite(Number(end))) ? ends.map(Number) : null;
  },

  // For the inputs whose keys depend on the locale. Answers with the input's type if it cannot hold that.
  setValue(id, element, text) {
    // Behind a drawn handle, the page may show such a value and store it only as a key or the pointer comes up.
    if (!takesValue(element) || drawnFor(element) !== element) return false;
    const old = element.value;
    element.value = text;
    if (element.type === "range" || element.value.toLowerCase() === text.toLowerCase()) return announce(element);
    element.value = old;
    return element.type;
  },
};

for (const [name, work] of Object.entries(ON_ELEMENT)) {
  api[name] = (id, ...values) => (elementOf(id) ? work(id, elementOf(id), ...values) : null);
}

Object.assign(api, {
  begin,
  end,

  seen: (changed = []) => (tellFocus(), action) && {
    direct: Boolean(action.direct),
    prompt: Boolean(action.prompt),
    styled: changed.some(([own, id]) => own === token && mayBeRestyled(elementOf(id))),
    fresh: Boolean(action.fresh),
    doubtful: action.changed.size > 0 || action.scroll !== [scrollX, scrollY].join() || Boolean(document.querySelector("canvas, video, audio, embed")),
    quiet: isAnimating() ? 0 : Math.min(3600, (performance.now() - action.last) / 1000),
  },

  // Whether a hidden page has yet to draw twice since the first call. Once may be by chance.
  awaitsFrames(isFirst) {
    if (isFirst && (wantsFrames = document.hidden)) requestAnimationFrame(() => requestAnimationFrame(() => (wantsFrames = false)));
    return wantsFrames;
  },

  // The id of the frame's element at a point, if there is one.
  frameAt: (x, y) => (/^i?frame$/.test(elementAt(x, y)?.localName) ? idOf(elementAt(x, y)) : null),
  size: () => [innerWidth, innerHeight],
});
