"""Asking OpenAlex for pages of works, and saying plainly why it gave none."""

import os
import time
from typing import Any
from urllib.request import getproxies, proxy_bypass

import urllib3

from clustrum import UserError

KEY = "OPENALEX_API_KEY"
PAGE = 100
SEARCH_COST = 10  # of the allowance, for one page
RETRIES, BACKOFF, TIMEOUT = 6, 0.5, 30


class Stopped(UserError):
    """The download cannot go on now, but can later."""


def _is_spent(reply: Any) -> bool:
    remaining = reply.headers.get("X-RateLimit-Remaining", "")
    return reply.status == 429 and remaining.isdigit() and int(remaining) < SEARCH_COST


class _Retry(urllib3.Retry):
    """Too many requests in a second pass by themselves, but a spent allowance lasts until midnight."""

    def increment(self, *arguments: Any, **named: Any) -> Any:
        is_final = named.get("response") is not None and _is_spent(named["response"])
        return urllib3.Retry.increment(self.new(total=0) if is_final else self, *arguments, **named)


class Service:
    """OpenAlex, or a server like it. The key goes into a header, and into no message."""

    def __init__(self, url: str) -> None:
        place = urllib3.util.parse_url(url) if url.startswith(("http://", "https://")) else None
        if not place or not place.host:
            raise UserError(f"--url must start with https:// or http://, and name a server; got '{url}'.")
        self.url, self.host = f"{url.rstrip('/').removesuffix('/works')}/works", place.host
        self._key = os.environ.get(KEY, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UserError(f"{KEY} holds a character that no key has. Copy it again.")
        headers = urllib3.make_headers(accept_encoding=True, user_agent="clustrum")
        retries = _Retry(
            RETRIES, status_forcelist=(429, *range(500, 600)), backoff_factor=BACKOFF, raise_on_status=False
        )
        settings: dict[str, Any] = {"timeout": TIMEOUT, "retries": retries.new(retry_after_max=60)}
        settings["headers"] = headers | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        proxy = None if proxy_bypass(self.host) else getproxies().get(str(place.scheme))
        self._pool = urllib3.ProxyManager(proxy, **settings) if proxy else urllib3.PoolManager(**settings)

    def page(self, parameters: dict[str, str], select: str, cursor: str = "*") -> tuple[list[dict], int, str | None]:
        """Return a page's works, the number of works in all, and the cursor of the next page if there is one."""
        fields = parameters | {"select": select, "per_page": str(PAGE), "cursor": cursor}
        for _ in range(RETRIES):  # a reply that declares no length can be cut with no error to show it
            reply = self._get(fields)
            try:
                answer = reply.json()
                works, count, following = answer["results"], int(answer["meta"]["count"]), answer["meta"]["next_cursor"]
                return works, count, following if works else None
            except (ValueError, KeyError, TypeError):
                continue
        raise Stopped(f"{self.host} did not answer with a whole list of works.")

    def _get(self, fields: dict[str, str]) -> Any:
        try:
            reply = self._pool.request("GET", self.url, fields=fields)
        except urllib3.exceptions.HTTPError as error:
            cause = type(getattr(error, "reason", None) or error).__name__
            raise Stopped(f"The connection to {self.host} failed ({cause}). Check the network.") from None
        if reply.status == 200:
            return reply
        if _is_spent(reply):
            wait = reply.headers.get("X-RateLimit-Reset", "")
            when = (
                time.strftime("%Y-%m-%d %H:%M", time.localtime(time.time() + int(wait) + 60)) if wait.isdigit() else ""
            )
            more = "" if self._key else f" A free key from openalex.org, set as {KEY}, gives ten times as much at once."
            raise Stopped(f"Today's allowance at OpenAlex is spent. It is renewed by {when or 'midnight UTC'}.{more}")
        said = f"{reply.status}: {self._reason(reply)}"
        if reply.status == 429 or reply.status >= 500:
            raise Stopped(f"{self.host} kept failing ({said}). Wait a few minutes.")
        if reply.status in (401, 403) and self._key:
            raise Stopped(f"{self.host} refused the key in {KEY} ({said}). Mend it, or unset it to go on with none.")
        raise UserError(f"{self.host} refused the query ({said})")

    def _reason(self, reply: Any) -> str:
        try:
            answer = reply.json()
            reason = str(answer.get("message") or answer["error"])
        except (ValueError, KeyError, AttributeError):
            reason = str(reply.reason)
        return (reason.replace(self._key, KEY) if self._key else reason)[:400]
