// Translates the texts of scripts. The page embeds the messages of its language; English has none.

const messages = JSON.parse(document.getElementById("script-messages")?.textContent ?? "{}");

// Returns `message` in the page's language, with each %(name)s replaced by `values[name]`.
export function translate(message, values = {}) {
  return (messages[message] ?? message).replace(/%\((\w+)\)s/g, (_, name) => values[name]);
}
