// Resolves to the JSON at `url`, or to null if there is no `url` or the request fails.

export async function fetchOptionalJson(url) {
  const response = url && (await fetch(url).catch(() => null));
  return response?.ok ? response.json().catch(() => null) : null;
}
