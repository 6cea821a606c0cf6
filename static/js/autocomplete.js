// Autocomplete for the search box, which is a plain form without this script.

import { createLatestFetcher } from "./latest-request.js";

export function enableAutocomplete(form) {
  const input = form.elements.q;
  const listbox = form.querySelector("[role=listbox]");
  const fetchLatest = createLatestFetcher();
  let selectedIndex = -1;

  function showOptions(options) {
    listbox.replaceChildren(...options);
    listbox.hidden = !options.length;
    input.setAttribute("aria-expanded", options.length > 0);
    selectOption(-1);
  }

  function selectOption(newIndex) {
    selectedIndex = newIndex;
    [...listbox.children].forEach((option, index) => option.setAttribute("aria-selected", index === selectedIndex));
    input.setAttribute("aria-activedescendant", listbox.children[selectedIndex]?.id ?? "");
  }

  function createOption({ name, note, url }, index) {
    const link = document.createElement("a");
    Object.assign(link, { href: url, id: `autocomplete-result-${index}`, role: "option", tabIndex: -1 });
    link.append(name, Object.assign(document.createElement("small"), { textContent: note }));
    return link;
  }

  input.addEventListener("input", async () => {
    const response = await fetchLatest(`${form.dataset.source}?q=${encodeURIComponent(input.value)}`);
    if (response?.ok) showOptions(JSON.parse(response.text).map(createOption));
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) selectOption(Math.max(-1, Math.min(selectedIndex + step, listbox.children.length - 1)));
    else if (event.key === "Enter" && selectedIndex >= 0) listbox.children[selectedIndex].click();
    else if (event.key === "Escape" && !listbox.hidden) showOptions([]);
    else return;
    event.preventDefault();
  });
  // Safari does not focus a clicked link or button, so blur would close the listbox before the click.
  form.addEventListener("mousedown", (event) => event.target !== input && event.preventDefault());
  input.addEventListener("blur", () => showOptions([]));
}
