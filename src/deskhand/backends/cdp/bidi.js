// What WebDriver BiDi lacks, done in a frame's isolated world: HTML's drag and drop, and a page's wish for a file.
// The host may die between switching one on and off, and the person's own input must then work again.
const MAX_MS = 60000;
const switches = new Map();

function turn(name, isOn, listeners) {
  switches.get(name)?.abort();
  if (!isOn) return;
  const control = switches.set(name, new AbortController()).get(name);
  for (const [type, listener] of Object.entries(listeners)) addEventListener(type, listener, { capture: true, signal: control.signal });
  setTimeout(() => control.abort(), MAX_MS);
}

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// Dragging. The browser's own drag would follow the person's pointer, and never drops for a sent one.
let source = null, transfer = null, over = null, takesDrop = false, isRefused = false;

const fire = (element, type, place, more) =>
  !element.dispatchEvent(new DragEvent(type, { bubbles: true, composed: true, cancelable: !/leave|end/.test(type), view: window, dataTransfer: transfer, ...place, ...more }));

function filled(items) {
  const made = new DataTransfer();
  for (const [type, text] of items) made.setData(type, text);
  return made;
}

const itemsOf = (from) => [...from.types].filter((type) => !/^Files$|x-moz/.test(type)).map((type) => [type, from.getData(type)]);

function onDragStart(event) {
  if (!event.isTrusted) return;
  swallow(event);
  if (source || isRefused) return;
  const element = event.composedPath()[0], { clientX, clientY, screenX, screenY } = event;
  transfer = filled(itemsOf(event.dataTransfer));
  isRefused = fire(element, "dragstart", { clientX, clientY, screenX, screenY, buttons: 1 });
  source = isRefused ? null : element;
  source?.dispatchEvent(new PointerEvent("pointercancel", { bubbles: true, composed: true, pointerType: "mouse", isPrimary: true }));
}

// A button that comes up at the end of a drag makes no click.
const afterDrag = (event) => source && event.isTrusted && swallow(event);

function placeOf({ x, y, modifiers }) {
  const [altKey, ctrlKey, metaKey, shiftKey] = [1, 2, 4, 8].map((bit) => Boolean(modifiers & bit));
  return { clientX: x, clientY: y, screenX: x + mozInnerScreenX, screenY: y + mozInnerScreenY, altKey, ctrlKey, metaKey, shiftKey, buttons: 1 };
}

function moveOver({ x, y, data }, place) {
  let found = document.elementFromPoint(x, y), inner;
  while ((inner = found?.shadowRoot?.elementFromPoint(x, y)) && inner !== found) found = inner;
  if (!source) transfer = filled(data.items);
  else fire(source, "drag", place);
  transfer.dropEffect = /^copy/.test(data.allowed) && (place.ctrlKey || !/Move/.test(data.allowed)) ? "copy" : data.allowed === "link" ? "link" : "move";
  if (found !== over) {
    if (found) fire(found, "dragenter", place, { relatedTarget: over });
    if (over) fire(over, "dragleave", place, { relatedTarget: found });
    over = found;
  }
  takesDrop = Boolean(over) && fire(over, "dragover", place) && transfer.dropEffect !== "none";
}

return {
  watchDrags() {
    source = over = null, isRefused = false;
    turn("drags", true, { dragstart: onDragStart, pointerup: afterDrag, mouseup: afterDrag, click: afterDrag });
  },

  carried: () => source && { items: itemsOf(transfer), allowed: transfer.effectAllowed },

  // Answers with the effect of a drop.
  drag(given) {
    const place = placeOf(given);
    if (/Enter|Over/.test(given.type)) return moveOver(given, place);
    const drops = given.type === "drop" && takesDrop, last = over;
    over = null, takesDrop = false;
    if (last) fire(last, drops ? "drop" : "dragleave", place);
    return drops ? transfer.dropEffect : "none";
  },

  endDrag(given) {
    transfer.dropEffect = given.effect;
    if (source) fire(source, "dragend", placeOf(given));
  },

  unwatchDrags() {
    source = null;
    turn("drags", false);
  },

  giveFile({ name, data, ...facts }, input) {
    const chosen = new DataTransfer();
    chosen.items.add(new File([Uint8Array.fromBase64(data)], name, facts));
    input.files = chosen.files;
    for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
  },

  // An input that is not in the document tells nobody of its click, and opens the browser's dialog.
  watchFiles: (isOn, tell) => turn("files", isOn, {
    click(event) {
      const input = event.composedPath()[0];
      if (input.localName !== "input" || input.type !== "file") return;
      // After the page's own listeners on it, which may refuse.
      input.addEventListener("click", (late) => late === event && !event.defaultPrevented && (event.preventDefault(), tell(input)), { once: true });
    },
  }),
};
