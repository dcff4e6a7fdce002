// Streamlit sends a text area's text only when it is left, or on Ctrl+Enter. A reload would lose
// what was typed until then, so this presses Ctrl+Enter after each pause in the typing.

const PAUSE_MS = 400;

export default function () {
  let timer;

  function send(box) {
    const keys = { key: "Enter", code: "Enter", keyCode: 13, ctrlKey: true, bubbles: true };
    box.dispatchEvent(new KeyboardEvent("keydown", keys));
  }

  function onInput(event) {
    if (!event.target.matches?.(".st-key-case-notes textarea")) return;
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(send, PAUSE_MS, event.target);
  }

  const stopping = new AbortController();
  for (const name of ["input", "compositionend"]) {
    window.addEventListener(name, onInput, { signal: stopping.signal });
  }
  return () => stopping.abort();
}
