// Sends the clicks and keys on the table of cases to the page, and marks the row that is open.
// Streamlit calls the exported function again whenever the open case changes.

const TYPING = "textarea, select, [contenteditable], input:not([type=checkbox], [type=radio])";
const USES_ARROWS = "[role=tab], [role=radio], [role=slider], [role=radiogroup], input";
const COVERING = "[role=dialog], [role=listbox], [data-testid=stPopoverBody]";
const LONGEST_WAIT_MS = 3000;
const listeners = new WeakMap();

const page = () => document.querySelector('[data-testid="stMain"]');
const grid = () => document.querySelector(".case-grid");
const rows = () => [...document.querySelectorAll(".case-grid [data-case]")];
const idOf = (row) => decodeURIComponent(row.dataset.case);

// Returns 1 if a key asks for the next case, -1 for the previous one, and otherwise 0.
function stepOf(event) {
  const target = event.target;
  if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return 0;
  if (event.isComposing || target.closest?.(TYPING) || document.querySelector(COVERING)) return 0;
  const letter = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "");
  const steps = { j: 1, k: -1 };
  if (!target.closest?.(USES_ARROWS)) Object.assign(steps, { arrowright: 1, arrowleft: -1 });
  // Elsewhere, these two are needed to scroll through a long answer.
  if (target.closest?.(".case-grid")) Object.assign(steps, { arrowdown: 1, arrowup: -1 });
  return steps[letter.toLowerCase()] ?? 0;
}

class Listener {
  open = null;  // The case that the page has opened.
  asked = null;  // The case that was asked for last, until the page opens it.
  inView = null;  // The row that was last scrolled to.
  hadFocus = false;
  needsScrolling = false;
  scrollBeforeOpening = 0;

  constructor() {
    this.stopping = new AbortController();
    const options = { capture: true, signal: this.stopping.signal };
    window.addEventListener("click", (event) => this.onClick(event), options);
    window.addEventListener("keydown", (event) => this.onKey(event), options);
    this.observer = new MutationObserver(() => this.markRow());
    this.observer.observe(document.body, { childList: true, subtree: true });
  }

  stop() {
    this.stopping.abort();
    this.observer.disconnect();
    clearTimeout(this.timer);
  }

  update(open, send) {
    const hasChanged = open !== this.open;
    if (hasChanged && this.open === null) this.scrollBeforeOpening = page()?.scrollTop ?? 0;
    if (hasChanged && open === null) page()?.scrollTo({ top: this.scrollBeforeOpening });
    this.open = open;
    this.send = send;
    if (open === this.asked) this.asked = null;
    this.needsScrolling = open !== null && (hasChanged || this.needsScrolling);
    this.markRow();
  }

  // The row is marked at once, so that quick presses each move on from the one before.
  ask(row) {
    const id = idOf(row);
    if (id === (this.asked ?? this.open)) return;
    this.asked = id;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => { this.asked = null; this.markRow(); }, LONGEST_WAIT_MS);
    this.markRow();
    this.send("open", id);
  }

  onClick(event) {
    if (event.isTrusted) this.hadFocus = Boolean(event.target.closest?.(".case-grid"));
    const heading = event.target.closest?.(".case-grid [data-order]");
    const row = event.target.closest?.(".case-grid [data-case]");
    if (heading) {
      const descending = heading.parentElement.getAttribute("aria-sort") === "ascending";
      this.send("sort", { order: heading.dataset.order, descending });
    } else if (row && event.detail < 2) {
      // The first of a double click moves the table, so the second would open another row.
      this.ask(row);
    }
  }

  onKey(event) {
    const step = stepOf(event);
    if (!step || !grid()) return;
    event.preventDefault();
    const current = this.asked ?? this.open;
    const all = rows();
    const number = all.findIndex((row) => idOf(row) === current);
    if (current === null) {
      this.ask(all[0]);
    } else if (number >= 0 && all[number + step]) {
      this.ask(all[number + step]);
    } else if (this.asked === null) {
      // The case is on another page, and only the buttons know which it is.
      document.querySelector(`.st-key-case-${step > 0 ? "next" : "previous"} button`)?.click();
    }
  }

  markRow() {
    const box = grid();
    if (!box) return;
    let marked = null;
    for (const row of rows()) {
      const isOpen = idOf(row) === (this.asked ?? this.open);
      row.setAttribute("aria-selected", String(isOpen));
      if (isOpen) marked = row;
    }
    // Drawing the table again takes the focus away from it.
    if (this.hadFocus && document.activeElement === document.body) box.focus({ preventScroll: true });
    if (marked && marked !== this.inView) scrollWithin(box, marked);
    this.inView = marked;
    if (this.needsScrolling && box.matches(".is-short") && document.querySelector(".st-key-open-case")) {
      this.needsScrolling = false;
      scrollToTop(box);
    }
  }
}

function scrollWithin(box, row) {
  const top = box.querySelector("thead").getBoundingClientRect().bottom;
  const bottom = box.getBoundingClientRect().top + box.clientHeight;
  const place = row.getBoundingClientRect();
  if (place.top < top || place.bottom > bottom) {
    box.scrollTop += (place.top + place.bottom - top - bottom) / 2;
  }
}

// Brings the table to the top of the window, so that the open case has the rest of it.
function scrollToTop(box) {
  const header = document.querySelector('[data-testid="stHeader"]')?.offsetHeight ?? 0;
  page()?.scrollBy({ top: box.getBoundingClientRect().top - header - 4 });
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!listeners.has(parentElement)) listeners.set(parentElement, new Listener());
  const listener = listeners.get(parentElement);
  listener.update(data.open, setTriggerValue);
  return () => {
    listener.stop();
    listeners.delete(parentElement);
  };
}
