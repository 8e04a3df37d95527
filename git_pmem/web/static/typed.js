// Reload keeps what was typed, with the version that the form was opened on.
// The record belongs to one step of the tab's history, so a link gives a fresh form.
(() => {
  const form = document.querySelector("form[method=post]:has(textarea, input:not([type]))");
  if (!form) return;
  if (!history.state) history.replaceState(crypto.randomUUID(), "");
  const key = `${history.state} ${location.href}`;
  const property = (field) => (field.type === "checkbox" ? "checked" : "value");
  let isSent = false;

  function isChanged(field) {
    if (field.type === "checkbox") return field.checked !== field.defaultChecked;
    if (!field.options) return field.value !== field.defaultValue;
    return field.value !== (field.querySelector("[selected]") ?? field.options[0]).value;
  }

  function remember() {
    const typed = {};
    for (const field of form.querySelectorAll("input, textarea, select")) {
      if (isChanged(field)) typed[field.name] = field[property(field)];
    }
    if (isSent || !Object.keys(typed).length) return sessionStorage.removeItem(key);
    if (form.elements.hash) typed.hash = form.elements.hash.value;
    sessionStorage.setItem(key, JSON.stringify(typed));
  }

  for (const [name, value] of Object.entries(JSON.parse(sessionStorage.getItem(key)) ?? {})) {
    const field = form.elements.namedItem(name);
    if (field) field[property(field)] = value;
  }
  form.addEventListener("input", remember);
  form.addEventListener("submit", () => (isSent = true));
  addEventListener("pageshow", () => (isSent = false));
  addEventListener("pagehide", remember);
})();
