export const $ = (id) => document.getElementById(id);

export const fromTemplate = (id) => $(id).content.cloneNode(true);

/** Disables a control and says why beside it, or with no reason enables it. */
export function disableBecause(id, reason) {
  $(id).disabled = Boolean(reason);
  $(`${id}-why`).textContent = reason;
}

/** "uncle_fu" gives "Uncle Fu". */
export function titleCase(name) {
  return name.split('_').map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join(' ');
}
