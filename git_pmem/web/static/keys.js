// A plain key presses the control that names it. Browsers keep many keys with a modifier.
document.addEventListener("keydown", (event) => {
  const hasModifier = event.altKey || event.ctrlKey || event.metaKey;
  const isTyping = event.isComposing || event.target.closest("input, textarea, select");
  // Enter that is still held from the last page must not accept a preview.
  if (event.repeat && event.key === "Enter" && !isTyping) event.preventDefault();
  if (event.repeat || hasModifier || isTyping) return;
  const key = CSS.escape(event.key.toLowerCase());
  const control = document.querySelector(`[aria-keyshortcuts="${key}"]`);
  if (control) {
    event.preventDefault();
    control.click();
  }
});
