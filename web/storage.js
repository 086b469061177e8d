// Small values that outlast a reload. A browser may forbid or fill its storage, and the studio then works without.

/** Servers behind one proxy share an origin, so each path has names of its own. */
export const scoped = (name) => `quaver:${location.pathname}:${name}`;

export function recall(name, area = 'localStorage') {
  try {
    return JSON.parse(window[area].getItem(scoped(name)));
  } catch {
    return null;
  }
}

export function remember(name, value, area = 'localStorage') {
  try {
    window[area].setItem(scoped(name), JSON.stringify(value));
  } catch {
    // The value lasts as long as the page.
  }
}
