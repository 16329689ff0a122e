// Streamlit may load this file again on each page, and one set of listeners is enough.
window.neotoma ??= (() => {
  // Streamlit's own shortcuts repeat while a key is held, and become part of a button's name.
  const SHORTCUTS = { p: "promote", x: "reject", s: "skip", u: "undo" };
  const GLANCE_MS = 500;
  const buttons = (...names) => names.map((name) => `[class*="st-key-${name}-"] button`).join();
  const flags = document.documentElement.dataset;
  const POLL_MS = 500;
  let watch;

  // The attribute is not public. Without it the page counts as idle, so that nothing waits for ever.
  const isRunning = () => ["running", "rerunRequested"].includes(document.querySelector(".stApp")?.dataset.testScriptState);
  // Streamlit follows the browser's history, so this runs the page that the address names without loading the app again.
  const followAddress = () => dispatchEvent(new PopStateEvent("popstate"));

  // After a decision, no other is taken until what follows it has been on show for a moment.
  function holdDecisions() {
    let busyAt = performance.now();
    flags.deciding = "";
    clearInterval(watch);
    watch = setInterval(() => {
      if (isRunning()) busyAt = performance.now();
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

    const link = event.target.closest(".neotoma a[href]");
    if (!link || link.origin !== location.origin) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (link.href !== location.href) history.pushState(null, "", link.href);
    followAddress();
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

  // Shows how far the server's work is, and runs the page again once that has ended, unless it runs anyway.
  async function poll(element) {
    const answer = await fetch(element.dataset.poll);
    if (answer.status === 204 && element.isConnected && !isRunning()) {
      delete element.dataset.poll;
      followAddress();
    } else if (answer.status === 200 && element.querySelector("progress")) {
      const [share, words] = await answer.json();
      element.querySelector(".status").textContent = words;
      if (share) element.querySelector("progress").value = share;
      else element.querySelector("progress").removeAttribute("value");
    }
  }

  async function keepPolling() {
    await Promise.allSettled([...document.querySelectorAll(".neotoma [data-poll]")].map(poll));
    setTimeout(keepPolling, POLL_MS);
  }

  // A page can neither scroll nor start a download, so it asks for that by an element's key. Each key counts once.
  const served = new Set();
  function serve(request, inside, act) {
    const asking = document.querySelector(`[class*="st-key-${request}-"]`);
    const [key, target] = [asking?.className.match(/st-key-\S+/)[0], asking?.querySelector(inside)];
    if (!target || served.has(key)) return;
    served.add(key);
    act(target);
  }

  keepPolling();
  setInterval(() => {
    serve("start-download", "button:enabled", (button) => button.click());
    serve("reveal", ".notice", (notice) => notice.scrollIntoView({ block: "center" }));
  }, 100);
  document.addEventListener("pointerdown", onPress, true);
  document.addEventListener("click", onClick, true);
  document.addEventListener("keydown", onKey, true);
  return true;
})();
