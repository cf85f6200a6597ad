// Offers keywords as one types. The search works without it.
const box = document.querySelector("[data-complete]");
box?.addEventListener("input", async () => {
  const typed = box.value;
  const url = new URL(box.dataset.complete, location.origin);
  url.searchParams.set("prefix", typed);
  const response = typed.trim() ? await fetch(url) : null;
  const counts = response?.ok ? await response.json() : {};
  if (box.value === typed) {
    const options = Object.entries(counts).map(([text, count]) => new Option(`${count} documents`, text));
    box.list.replaceChildren(...options);
  }
});
