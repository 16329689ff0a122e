// Streamlit may load this file again on each page, and one set of listeners is enough.
window.neotoma ??= (() => {
  // Streamlit's own shortcuts repeat while a key is held, and become part of a button's name.
  const SHORTCUTS = { p: "promote", x: "reject", s: "skip", u: "undo" };
  const GLANCE_MS = 500;
  const buttons = (...names) => names.map((name) => `[class*="st-key-${name}-"] button`).join();
  const flags = document.documentElement.dataset;
  let watch;

  // After a decision, no other is taken until what follows it has been on show for a moment.
  function holdDecisions() {
    let busyAt = performance.now();
    flags.deciding = "";
    clearInterval(watch);
    watch = setInterval(() => {
      if (document.querySelector(".stApp")?.dataset.testScriptState !== "notRunning") busyAt = performance.now();
      if (performance.now() - busyAt < GLANCE_MS) return;
      delete flags.deciding;
      clearInterval(watch);
    }, 25);
  }

  // Pressing a button sends what was just typed, and the answer may move the button before it is released.
  function onPress(event) {
    const button = event.target.closest(".stButton button");
    if (!button || event.pointerType !== "mouse" || !document.activeElement.matches("input, textarea")) return;
    button.setPointerCapture(event.pointerId);
    const box = button.getBoundingClientRect();
    button.onpointermove = ({ x, y }) => {
      if (x < box.left || x > box.right || y < box.top || y > box.bottom) button.releasePointerCapture(event.pointerId);
    };
  }

  function onClick(event) {
    // The second half of a double click would land on whatever took the button's place.
    const isSecond = event.detail > 1 && event.target.closest(".stButton button");
    if (isSecond || ("deciding" in flags && event.target.closest(buttons("promote", "reject", "undo")))) {
      event.stopPropagation();
      return;
    }
    if (event.target.closest(buttons(...Object.values(SHORTCUTS)))) holdDecisions();
    // The next matter, or the word on what was not decided, starts at the top.
    if (event.target.closest(".st-key-page-review .st-key-verdict button")) document.querySelector(".stMain")?.scrollTo(0, 0);

    // Streamlit follows the browser's history, so our links need not load the whole app again.
    const link = event.target.closest(".neotoma a[href]");
    if (!link || link.origin !== location.origin) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    // A part that polls names its own page each time, which would overrule the link.
    if (document.querySelector(".st-key-polling")) return;
    event.preventDefault();
    if (link.href !== location.href) history.pushState(null, "", link.href);
    dispatchEvent(new PopStateEvent("popstate"));
    if (!("stay" in link.dataset)) document.querySelector(".stMain")?.scrollTo(0, 0);
  }

  function onKey(event) {
    if (event.repeat && event.key === "Enter" && event.target.closest(".stButton")) event.preventDefault();
    // A date box reports what was typed only when its calendar closes.
    if (event.key === "Enter" && event.target.matches('[class*="st-key-address-"] [role=spinbutton]')) {
      event.target.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
    }
    const isTyping = event.target.closest("input:not([type=checkbox], [type=radio]), textarea, [role=listbox]");
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const name = SHORTCUTS[event.key?.toLowerCase()];
    if (name) document.querySelector(buttons(name))?.click();
  }

  document.addEventListener("pointerdown", onPress, true);
  document.addEventListener("click", onClick, true);
  document.addEventListener("keydown", onKey, true);
  return true;
})();
