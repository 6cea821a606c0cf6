// A number key chooses the list with that number. The focus moves to it, so Enter submits.

document.addEventListener("keydown", ({ key, altKey, ctrlKey, metaKey }) => {
  if (altKey || ctrlKey || metaKey || !/^[1-9]$/.test(key)) return;
  const radio = document.querySelector(`[name="choice"][value="${key}"]`);
  radio?.focus();
  radio?.click();
});
