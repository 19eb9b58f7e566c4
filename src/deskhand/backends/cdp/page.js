// Runs in each frame, in an isolated world. It reads and aims. Keys and clicks are sent by the browser.
function makeHelper(passwordLabel) {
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
  const POINTER = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];
  const EVENTS = [...POINTER, "keydown", "keypress", "keyup", "input", "submit"];
  const PASSWORD_LABEL = new RegExp(`^(?:${passwordLabel})$`);
  const BURST_MS = 300, WATCH_MS = 60000, MAX_ITEMS = 50000, MAX_CHANGES = 2000, MAX_GONE = 50;

  let target = null, intended = null, action = null, observer = null, watchedSince = 0, watchTimer = 0, labelled = null;
  // Each changed element's id, and when each new one was added.
  const ids = new WeakMap(), addedAt = new WeakMap();
  // By id, the last few changes that no listener of our input made. The element that changed longest ago is first.
  const unprompted = new Map();
  // Each field that has ever been a password field: its name and place, and the fields that did not come in its place.
  const passwords = new Map();
  // The password fields that were seen in the window's accessibility tree.
  let hints = [];

  // Finding

  function roots() {
    const found = [document];
    for (const root of found) for (const each of root.querySelectorAll("*")) if (each.shadowRoot) found.push(each.shadowRoot);
    return found;
  }

  const parentOf = (node) => node.assignedSlot ?? node.parentNode ?? node.host;
  const collapse = (text) => text.replace(/\s+/g, " ").trim();
  const fold = (name) => collapse(name.normalize("NFKC")).toLowerCase().replace(/(?<=\S) ?(:|\.\.\.)$/, "");
  const isField = (element) => element.matches("textarea, select") || [...TYPED_INPUTS, ...VALUE_INPUTS].includes(element.localName === "input" && element.type);
  const isDisabled = (element) => element.matches(":disabled, [aria-disabled=true]");
  const isMasked = (element) =>
    isField(element) && (element.type === "password" || getComputedStyle(element).webkitTextSecurity !== "none");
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
  const controlOf = (element) => (element.localName === "label" && element.control && !isVisible(element.control) ? element.control : element);
  const isControl = (element) => controlOf(element).matches(CONTROLS);

  const documentOrder = (one, other) => (one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1);
  const matching = (css, among) => among.flatMap((root) => [...root.querySelectorAll(css)]);

  const cached = (map, key, make) => map.get(key) ?? map.set(key, make()).get(key);

  function grouped(elements, keyOf) {
    const groups = new Map();
    for (const element of elements) cached(groups, keyOf(element), () => []).push(element);
    return groups;
  }

  // `element.labels` searches the whole page each time, and takes minutes over a table with a button in each row.
  function labelsOf(element) {
    if (!labelled) {
      labelled = grouped(matching("label", roots()), (label) => label.control);
      queueMicrotask(() => (labelled = null));
    }
    return labelled.get(element) ?? [];
  }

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

  function nameOf(element) {
    const named = (element.getAttribute("aria-labelledby") ?? "").split(/\s+/).map((id) => element.getRootNode().getElementById(id));
    const labels = [...named.filter(Boolean), ...labelsOf(element)].map(textOf).join(" ");
    const own = isField(element) || element.isContentEditable ? "" : element.matches("input") ? element.getAttribute("value") ?? DEFAULT_NAMES[element.type] : textOf(element);
    const others = ["placeholder", "title", "alt"].map((name) => element.getAttribute(name));
    const names = [element.getAttribute("aria-label"), labels, own, ...others, element.querySelector("img[alt]")?.alt];
    return collapse(names.find((name) => name?.trim()) ?? "").slice(0, 2000);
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

  // Aiming

  function elementAt(x, y) {
    let found = document.elementFromPoint(x, y), inner;
    while ((inner = found?.shadowRoot?.elementFromPoint(x, y)) && inner !== found) found = inner;
    return found;
  }

  const isPartOf = (node, element) => [element, ...(element.labels ?? [])].some((each) => within(node, each));
  const covered = (hit) => ({ obstacle: hit ? `is covered by ${selectorOf(hit)}` : "is out of view" });

  function aim() {
    let hit = null;
    for (const block of ["nearest", "center"]) {
      for (const element of [target, ...(target.labels ?? [])]) {
        element.scrollIntoView({ block, inline: block, behavior: "instant" });
        for (const box of element.getClientRects()) {
          const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth);
          const top = Math.max(box.top, 0), bottom = Math.min(box.bottom, innerHeight);
          if (right <= left || bottom <= top) continue;
          const x = (left + right) / 2, y = (top + bottom) / 2;
          if (isPartOf((hit = elementAt(x, y)), target)) return { x, y };
        }
      }
    }
    return covered(hit);
  }

  // Converts a point in a child frame to this document's coordinates.
  function through(inner, owner) {
    const style = getComputedStyle(owner);
    for (const again of [false, true]) {
      const box = owner.getBoundingClientRect(), scale = box.width / owner.offsetWidth || 1;
      const x = box.left + (owner.clientLeft + parseFloat(style.paddingLeft) + inner.x) * scale;
      const y = box.top + (owner.clientTop + parseFloat(style.paddingTop) + inner.y) * scale;
      const hit = elementAt(x, y);
      if (hit === owner) return { x, y };
      if (again) return covered(hit);
      owner.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    }
  }

  // Typing

  const content = () => (isField(target) ? target.value : target.innerText);
  const hasFocus = () => within(target, target.getRootNode().activeElement) && target.getRootNode().activeElement !== document.body
    || (target.isContentEditable && document.body.isContentEditable);

  function entry(element) {
    if (element.localName === "select" || (isField(element) && VALUE_INPUTS.includes(element.type))) return "value";
    if (element.localName === "textarea" || element.isContentEditable) return "lines";
    return isField(element) ? "line" : null;
  }

  // Puts the caret in the target, and notes what it should hold afterwards.
  function enter(text, replace) {
    const had = hasFocus(), placed = typeof target.selectionStart === "number";
    target.focus();
    if (!hasFocus()) return null;
    if (replace) isField(target) ? target.select() : getSelection().selectAllChildren(target);
    else if (!had || (isField(target) && !placed)) getSelection().modify("move", "forward", "documentboundary");
    const old = content(), [start, end] = replace ? [0, old.length] : placed ? [target.selectionStart, target.selectionEnd] : [old.length, old.length];
    intended = { old, text, whole: isField(target) || replace ? old.slice(0, start) + text + old.slice(end) : null };
    return { empty: !old };
  }

  // Where the person was typing. A field remembers its own selection, and editable content does not.
  let persons = null;

  function focused() {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element;
  }

  function keepCaret() {
    const element = focused(), selection = getSelection();
    const range = element?.isContentEditable && selection.rangeCount ? selection.getRangeAt(0).cloneRange() : null;
    persons = element && document.hasFocus() && entry(element) ? { element, range } : null;
    return Boolean(persons);
  }

  function returnCaret() {
    const kept = persons;
    persons = null;
    if (!kept?.element.isConnected || (document.hasFocus() && focused() === kept.element)) return false;
    kept.element.focus();
    if (kept.range) {
      getSelection().removeAllRanges();
      getSelection().addRange(kept.range);
    }
    return true;
  }

  function setValue(text) {
    const old = target.value;
    let whole = text;
    if (target.localName === "select") {
      const options = [...target.options].filter((option) => !option.disabled), wanted = collapse(text).toLowerCase();
      const option = options.find((each) => collapse(each.label).toLowerCase() === wanted) ?? options.find((each) => each.value === text);
      if (!option) return { choices: options.slice(0, 30).map((each) => each.label) };
      target.selectedIndex = option.index;
      whole = option.value;
    } else {
      target.value = text;
      if (target.value !== text.toLowerCase() && target.value !== text) return (target.value = old), { choices: [] };
      whole = target.value;
    }
    intended = { old, text, whole };
    for (const name of ["input", "change"]) target.dispatchEvent(new Event(name, { bubbles: true, composed: true }));
    return {};
  }

  // The comparison is made here, so that a password never leaves the page.
  function readBack() {
    const { old, text, whole } = intended, now = content(), plain = isField(target) ? (each) => each : collapse;
    const times = (among) => plain(among).split(plain(text)).length;
    const right = whole === null ? now !== old && (!plain(text) || times(now) > times(old)) : plain(now) === plain(whole);
    return { right, same: now === old, gone: !target.isConnected, holds: isPassword(target) ? null : now.slice(0, 2000) };
  }

  // Evidence

  function differs(record) {
    if (record.type === "attributes") return record.oldValue !== record.target.getAttributeNS(record.attributeNamespace, record.attributeName);
    if (record.type === "characterData") return record.oldValue !== record.target.data;
    if (record.addedNodes.length !== record.removedNodes.length) return true;
    const [added, removed] = [record.addedNodes, record.removedNodes].map((nodes) => [...nodes].map((node) => node.outerHTML ?? node.data).join(""));
    return added !== removed;
  }

  function onMutations(records) {
    const now = performance.now();
    for (const record of records.filter(differs)) {
      const element = record.type === "characterData" ? record.target.parentNode ?? record.target : record.target;
      for (const node of record.addedNodes) addedAt.set(node, now);
      // Observers run as each listener returns, so a change that comes during the event was made by that listener.
      const direct = Boolean(action?.event?.eventPhase);
      if (!direct && !mayHaveExpired(record)) noteUnprompted(element, now);
      if (action && action.changes.size < MAX_CHANGES) {
        const change = action.changes.get(element) ?? { records: new Map(), direct: false };
        const part = record.attributeName ?? change.records.size;
        if (!change.records.has(part) && change.records.size < 50) change.records.set(part, record);
        change.direct ||= direct;
        // A ticker is not waited for.
        if (direct || !action.changes.has(element)) action.last = now;
        action.changes.set(element, change);
      }
    }
  }

  // A notice goes by itself, so its going proves nothing. Rows of a list, and what holds the target, are no notices.
  function mayHaveExpired({ addedNodes, removedNodes, target: parent }) {
    if (!action || addedNodes.length || !removedNodes.length || parent.matches?.("ul, ol, tbody, [role=list], [role=listbox]")) return false;
    return [...removedNodes].every((node) => addedAt.has(node) && !node.contains(target ?? null));
  }

  function noteUnprompted(element, now) {
    const id = cached(ids, element, () => String(Math.random()));
    let knownSince = watchedSince;
    for (let node = element; node; node = node.parentNode ?? node.host) knownSince = Math.max(knownSince, addedAt.get(node) ?? 0);
    const times = (unprompted.get(id)?.times ?? []).slice(-4);
    // A burst counts as one change, but its latest must not be missed.
    if (times.length > 1 && now - times.at(-2) < BURST_MS) times.pop();
    unprompted.delete(id);
    unprompted.set(id, { times: [...times, now], knownSince });
    if (unprompted.size > MAX_CHANGES) unprompted.delete(unprompted.keys().next().value);
  }

  // Those since the last call: how many seconds ago, which element, and for how long that has been watched.
  function takeUnprompted() {
    const ago = (time) => (performance.now() - time) / 1000;
    const found = [...unprompted].flatMap(([id, { times, knownSince }]) => times.map((time) => [ago(time), id, ago(knownSince)]));
    unprompted.clear();
    return found;
  }

  function onEvent(event) {
    if (!action || !event.isTrusted) return;
    action.event = event;
    if (event.type === "input") action.entered = { element: event.composedPath()[0], checked: event.composedPath()[0].checked };
    if (!action.aimed || !POINTER.includes(event.type)) return;
    // The page may have moved since we aimed.
    action.missed ??= !isPartOf(elementAt(event.clientX, event.clientY), target);
    if (action.missed) event.preventDefault(), event.stopImmediatePropagation();
  }

  function watch() {
    if (!observer) {
      observer = new MutationObserver(onMutations);
      watchedSince = performance.now();
    }
    const all = { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true };
    for (const root of roots()) observer.observe(root, all);
    clearTimeout(watchTimer);
    watchTimer = setTimeout(() => { observer.disconnect(); observer = null; end(); }, WATCH_MS);
  }

  function end() {
    action = null;
    for (const name of EVENTS) removeEventListener(name, onEvent, true);
  }

  return {
    find(selector) {
      const among = roots();
      try {
        const find = finder();
        if (probesPassword(selector, among)) return { fault: "could spell out a password" };
        const visible = find(selector), hidden = visible.length || "name" in parse(selector) ? 0 : matching(selector, among).length;
        return { hidden, count: visible.length, first: visible.slice(0, 10).map(describe) };
      } catch (error) {
        if (error.name === "SyntaxError") return { fault: "is not a selector" };
        throw error;
      }
    },

    // Null if the number of matches has changed. Only an action, which holds the browser's lock, sets the target.
    take(selector, index, count, keep) {
      const visible = finder()(selector), element = visible[index];
      if (visible.length !== count) return null;
      if (keep) target = element;
      const text = keep ? null : isField(element) ? valueOf(element) : textOf(element);
      return { control: describe(element), entry: entry(element), text };
    },

    outline() {
      watch();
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

    aim, through, enter, setValue, readBack, end, keepCaret, returnCaret,
    hint: (given) => void (hints = given),
    focus: () => target.focus(),
    parsed: () => document.readyState !== "loading",
    showing: () => document.visibilityState === "visible",

    // In one step, so that the focus cannot move to another frame in between.
    fill: (text) => enter(text, true) && isMasked(target) && document.execCommand("insertText", false, text),

    begin() {
      watch();
      onMutations(observer.takeRecords());
      const now = performance.now(), focus = target?.getRootNode().activeElement;
      action = { changes: new Map(), last: now, scroll: [scrollX, scrollY].join(), focus };
      for (const name of EVENTS) addEventListener(name, onEvent, true);
      return { unprompted: takeUnprompted() };
    },

    expectClick() { action.aimed = true; },

    seen() {
      if (!action) return null;
      const changes = [...action.changes.values()].filter((change) => [...change.records.values()].some(differs));
      // A page may put a checkbox back.
      const entered = action.entered && action.entered.element.checked === action.entered.checked;
      const caret = action.aimed && entry(target) && hasFocus() && action.focus !== target;
      return {
        missed: Boolean(action.missed),
        direct: Boolean(entered || caret || changes.some((change) => change.direct)),
        later: changes.length > 0,
        unprompted: takeUnprompted(),
        doubtful: action.scroll !== [scrollX, scrollY].join() || Boolean(document.querySelector("canvas, video, audio, embed")),
        quiet: (performance.now() - action.last) / 1000,
      };
    },
  };
}
