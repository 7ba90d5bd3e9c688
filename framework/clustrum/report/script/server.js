// Talking to `clustrum app`, which marks the pages that it serves. A page opened as a file requests nothing.

export const IS_SERVED = "app" in document.documentElement.dataset;

/**
 * Return the app's answer, or throw an error whose message is for the reader.
 * @param {string} path beside the page's own
 * @param {unknown} [body] to post
 */
export async function ask(path, body) {
  const posting = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const answer = await fetch(path, body === undefined ? {} : posting).catch(() => undefined);
  if (!answer || answer.status === 403)
    throw new Error("The app does not answer. Start it again, and open the address that it prints.");
  if (!answer.ok) throw new Error(await answer.text());
  return answer.json();
}
