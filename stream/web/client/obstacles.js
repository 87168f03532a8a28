/** Works out why a page cannot reach hanim-live, since a browser does not tell it why a socket failed. */

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;
const PRIVATE = /^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.)|\.local$/;

/**
 * @param {URL} server
 * @returns {string | null} Why the browser will not even try.
 */
export function refusal({ protocol, hostname, host }) {
  if (location.protocol !== "https:" || protocol !== "ws:" || LOOPBACK.test(hostname)) return null;
  return `this page is secure, so the browser will not let it reach ws://${host}. Use an https link of hanim-live --host, or wss://.`;
}

/**
 * @param {URL} server
 * @returns {Promise<string | null>} What to do, if the browser keeps public pages from this computer or this network.
 */
export async function blockage({ hostname }) {
  const isHere = LOOPBACK.test(hostname);
  if (!(isHere || PRIVATE.test(hostname)) || LOOPBACK.test(location.hostname) || hostname === location.hostname) return null;
  const where = isHere ? "this computer" : "the local network";
  for (const name of [isHere ? "loopback-network" : "local-network", "local-network-access"]) {
    const permission = await navigator.permissions?.query({ name: /** @type {PermissionName} */ (name) }).catch(() => null);
    if (!permission) continue;
    if (permission.state === "granted") return null;
    const cure = isSecureContext ? "Allow local network access when it asks, or in this site's settings" : "Serve this page over https";
    return `the browser is keeping this page from reaching ${where}. ${cure}, or put hanim-live behind a public address.`;
  }
  return null;
}

/**
 * Our own words never hold the server's path, where its token is.
 * @param {URL} server
 */
export function usualCure({ protocol, host }) {
  if (protocol === "ws:") return `waiting for http://${host}. It must run with --allow-origin ${origin}`;
  return `waiting for https://${host}. Check that it runs, that the link is current, and that this browser trusts its certificate: open the link once to accept it.`;
}
