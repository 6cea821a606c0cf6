// Returns a fetch function for requests that supersede each other. It resolves to {ok, text}, or to
// null if a later call has started. After a network error, `ok` is false and `text` is empty.

export function createLatestFetcher() {
  let latestRequestId = 0;
  return async (url) => {
    const requestId = ++latestRequestId;
    const response = await fetch(url).catch(() => null);
    const text = await response?.text().catch(() => "");
    return requestId === latestRequestId ? { ok: Boolean(response?.ok && text), text: text ?? "" } : null;
  };
}
