// Shortcuts. An element with data-key is used by that key; j and k also walk the rows of a list.

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const inField = event.target.matches("input, textarea, select");
  if (event.key === "Escape") {
    document.querySelector(".shot[open]")?.removeAttribute("open");
    if (inField && !event.target.closest("[popover], dialog")) {
      event.preventDefault(); // a search field would also be emptied
      event.target.blur();
    }
    return;
  }
  if (inField) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (target) {
    event.preventDefault();
    target.focus();
    target.click();
  } else if (event.key === "j" || event.key === "k") {
    const rows = [...document.querySelectorAll("a.open")];
    const place = rows.indexOf(document.activeElement);
    rows[place < 0 ? 0 : place + (event.key === "j" ? 1 : -1)]?.focus();
  }
});
