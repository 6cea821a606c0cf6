// Resolves the CSS custom property `--name` for a canvas, which cannot evaluate light-dark().

export function resolveColor(name) {
  const element = document.body.appendChild(document.createElement("i"));
  element.style.color = `var(--${name})`;
  const { color } = getComputedStyle(element);
  element.remove();
  return color;
}
