/** Browser notifications, for when the person is looking elsewhere. They name no command: a lock screen can show them. */

import { byId, iconButton } from './dom.js';
import { toast } from './toast.js';

/** @type {Map<string, Notification>} By tag. */
const raised = new Map();
const checkbox = byId('notifications', HTMLInputElement);

/** A page on plain HTTP, or in a phone's browser, may have no notifications. */
const permission = () => globalThis.Notification?.permission ?? 'denied';
const isEnabled = () => permission() === 'granted' && localStorage.getItem('notifications') !== 'false';

checkbox.checked = isEnabled();
checkbox.onchange = () => setEnabled(checkbox.checked);

/** @param {boolean} enabled */
async function setEnabled(enabled) {
  localStorage.setItem('notifications', String(enabled));
  if (enabled && permission() === 'default') await Notification.requestPermission();
  checkbox.checked = isEnabled();
  if (enabled && !isEnabled()) toast('The browser does not allow notifications from this site.', 'error');
  for (const button of document.querySelectorAll('.notification-offer')) button.remove();
}

/** A button that turns notifications on, for a person who has not decided yet. */
export function notificationOffer() {
  if (permission() !== 'default' || localStorage.getItem('notifications') !== null) return [];
  const button = iconButton('bell', 'Notify me when I am needed', () => setEnabled(true));
  button.classList.add('notification-offer');
  return [button];
}

/**
 * @param {string} tag Tabs that raise the same tag share one notification.
 * @param {string} title
 * @param {string} body
 * @param {() => void} onClick
 */
export function notify(tag, title, body, onClick) {
  if (!isEnabled() || document.hasFocus() || raised.has(tag)) return;
  try {
    const notification = new Notification(title, { tag, body });
    notification.onclick = () => {
      focus();
      onClick();
    };
    raised.set(tag, notification);
  } catch (error) {
    // Chrome on Android allows them from a service worker only.
    console.info('No notification:', error);
  }
}

/** @param {string} tag */
export function closeNotification(tag) {
  raised.get(tag)?.close();
  raised.delete(tag);
}
