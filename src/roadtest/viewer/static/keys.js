// Shortcuts. An element with data-key is used by that key; j and k also walk the rows of a list.

const STEPS = { ArrowRight: 1, j: 1, ArrowLeft: -1, k: -1 };

function enlarge(shot) {
  if (!shot) return;
  document.querySelector(".shot[open]")?.removeAttribute("open");
  shot.closest(".event")?.scrollIntoView({ block: "center" });
  shot.open = true;
  shot.querySelector("summary").focus({ preventScroll: true });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.target.form.querySelector("[data-send]")?.click();
  }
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
  const enlarged = document.querySelector(".shot[open]");
  if (enlarged && event.key in STEPS) {
    event.preventDefault();
    const shots = [...document.querySelectorAll(".shot")];
    return enlarge(shots[shots.indexOf(enlarged) + STEPS[event.key]]);
  }
  if (event.key === "s") {
    const wrong = ".step:has(> .number:is(.FAILED, .BROKEN, .UNCLEAR)) .shot";
    return enlarge(document.querySelector(wrong) ?? document.querySelector(".shot"));
  }
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (target) {
    event.preventDefault();
    target.focus();
    target.click();
  } else if (event.key === "j" || event.key === "k") {
    const rows = [...document.querySelectorAll("a.open, [data-row]")];
    const place = rows.indexOf(document.activeElement);
    rows[place < 0 ? 0 : place + (event.key === "j" ? 1 : -1)]?.focus();
  }
});

// Coming up from a trial, j and k go on from its row.
document.getElementById(`trial-${new URLSearchParams(location.search).get("at")}`)?.focus();
