// Explains in [data-form-hint] why a live form's results were not updated.

const getHint = () => document.querySelector("[data-form-hint]");

// An empty `text` hides the hint.
export function showHint(text) {
  const hint = getHint();
  if (hint) Object.assign(hint, { textContent: text, hidden: !text });
}

// Returns whether `form` is valid. Unlike reportValidity(), it never moves the focus.
export function validateForm(form) {
  const field = form.querySelector(":is(input, select):invalid");
  showHint(field ? `${field.labels[0].firstElementChild.textContent}: ${field.validationMessage}` : "");
  return !field;
}
