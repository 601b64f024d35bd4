// Sends changes with the token, and keeps the page up to date. Pages are made on the server.

const POLL_MS = 2000;
const TYPING_MS = 200;

const address = new URL(location);
if (address.searchParams.has("token")) {
  localStorage.token = address.searchParams.get("token");
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

let toastTimer;

export function toast(message, isError = false) {
  const box = document.getElementById("toast");
  box.textContent = message;
  box.className = isError ? "notice FAILED" : "notice PASSED";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), isError ? 15000 : 5000);
}

/** Posts a change and shows its outcome. Gives the reply, or null if the change was refused. */
export async function send(url, body) {
  const headers = { "X-Roadtest-Token": localStorage.token ?? "" };
  const response = await request(url, { method: "POST", body, headers });
  const reply = await response?.json().catch(() => null);
  if (!response?.ok) {
    toast(reply?.error ?? "That did not work. See the terminal where the viewer runs.", true);
    return null;
  }
  if (reply?.message) toast(reply.message);
  return reply;
}

let newest = 0;
let refreshing = 0;

/** Fetches the page again, and replaces those parts of it that have changed. */
export async function refresh(selector = "main") {
  const turn = ++newest;
  refreshing++;
  const response = await request(location.href);
  const source = await response?.text().catch(() => null);
  refreshing--;
  if (!source || turn !== newest) return;
  const fresh = new DOMParser().parseFromString(source, "text/html");
  const focused = document.activeElement;
  for (const old of document.querySelectorAll(selector)) {
    const next = fresh.getElementById(old.id);
    if (!next || (selector !== "main" && served.get(old) === next.outerHTML)) continue;
    old.replaceWith(next);
    remember(next);
  }
  if (!focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
}

// What the server sent is compared, not the page, so that an opened <details> is no change.
const served = new WeakMap();

function remember(root) {
  for (const part of [root, ...root.querySelectorAll("[data-live]")]) served.set(part, part.outerHTML);
}

async function request(url, options) {
  const response = await fetch(url, options).catch(() => null);
  document.getElementById("offline").hidden = response !== null;
  return response;
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (event.defaultPrevented) return;
  if (form.matches("[data-instant]")) {
    event.preventDefault();
    return showResults(form);
  }
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  const action = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const reply = await send(action, new FormData(form, event.submitter));
  form.ariaBusy = null;
  if (reply?.go) {
    sessionStorage.toast = reply.message;
    location.assign(reply.go);
  } else if (reply) await refresh();
});

// A form with data-instant shows its results as it is filled in, without leaving the field.
let typingTimer;

function showResults(form) {
  clearTimeout(typingTimer);
  history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
  return refresh(form.dataset.instant);
}

document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches("[data-instant]")) return;
  clearTimeout(typingTimer);
  typingTimer = setTimeout(showResults, TYPING_MS, target.form);
});

if (sessionStorage.toast) toast(sessionStorage.toast);
delete sessionStorage.toast;

remember(document.getElementById("main"));
setInterval(() => {
  const wanted = !document.hidden && document.querySelector("[data-live]");
  if (wanted && !refreshing) refresh("[data-live]");
}, POLL_MS);
