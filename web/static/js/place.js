// Where the reader is. It is all in the address, so Back, reloading and bookmarks work.

export function here() {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { name: name || "mine", query: Object.fromEntries(new URLSearchParams(query)) };
}

export const queryString = (query) => new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();

export const href = (name, query = {}) => `#/${name}?${queryString(query)}`.replace(/\?$/, "");
