// Pointing at or focusing a phrase lights its source, and the reverse.
function light(event) {
  const wanted = new Set();
  for (let at = event.target; at instanceof Element; at = at.parentElement) {
    if (at.dataset.span) wanted.add(at.dataset.span);
  }
  for (const one of document.querySelectorAll("[data-span]")) {
    one.classList.toggle("lit", wanted.has(one.dataset.span));
  }
}
addEventListener("pointerover", light);
addEventListener("focusin", light);
