// Puts the slow parts into the page as it stands. Loading it again would disturb whoever types.
// If the server does not answer, their links remain.
(async () => {
  const link = document.querySelector("[data-fills] [aria-busy] a");
  if (!link) return;
  const response = await fetch(link.href);
  if (!response.ok) return;
  const whole = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-fills]")) {
    const ready = whole.querySelector(`[data-fills="${part.dataset.fills}"]`);
    if (!ready) part.remove();
    else if (!ready.isEqualNode(part)) part.replaceWith(ready);
  }
})();
