/** What the address says: the token, the session, and whether this is a guest's link. */

export const MAIN_SESSION = 'main';

const fields = () => new URLSearchParams(location.hash.slice(1));

export const isGuest = fields().has('guest');
// A guest's token lasts for this tab only, so that it never replaces the owner's.
const storage = isGuest ? sessionStorage : localStorage;
const given = fields().get('token');

export const token = () => given ?? storage.getItem('token') ?? '';
export const currentSession = () => fields().get('session') || MAIN_SESSION;

/** Called once the server has accepted the token: a bad link must not replace a good one. */
export function rememberToken() {
  storage.setItem('token', token());
}

/** @param {string} session */
export function linkTo(session) {
  return `#${new URLSearchParams(isGuest ? { session, guest: '1' } : { session })}`;
}

/** @param {() => void} listener */
export function onSessionChange(listener) {
  // Opening another link in this tab changes only the fragment, which loads nothing by itself.
  addEventListener('hashchange', () => (fields().has('token') ? location.reload() : listener()));
}

if (given !== null) {
  const bare = !isGuest && currentSession() === MAIN_SESSION;
  history.replaceState(null, '', bare ? location.pathname : linkTo(currentSession()));
}
