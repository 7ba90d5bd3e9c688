"""Asking OpenAlex for pages of works, and saying plainly why it gave none."""

import os
import time
from typing import Any, NamedTuple
from urllib.request import getproxies, proxy_bypass

import urllib3

from clustrum import UserError

KEY = "OPENALEX_API_KEY"
PAGE = 100
RETRIES, BACKOFF, TIMEOUT = 6, 0.5, 30
LONGEST_WAIT = 60  # seconds; a busy server asks for one, and a spent allowance for the rest of the day
ASKS_AT_THE_END = 4
FEW_WORKS, DRIFT = 5, 0.002  # by which a list may fall short of its count, since it changes while it is read


class Stopped(UserError):
    """The download cannot go on now, but can later."""


class Page(NamedTuple):
    """Some works, how many the whole list has, and the cursor of the next page if there is one."""

    works: list[dict]
    total: int
    cursor: str | None


def _wait(reply: Any) -> int:
    seconds = reply.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdigit() else 0


def _is_spent(reply: Any) -> bool:
    """X-RateLimit-Remaining cannot tell, since it is 0 for too many requests in a second too."""
    return reply.status == 429 and _wait(reply) > LONGEST_WAIT


def _needs_plan(reply: Any) -> bool:
    return reply.status == 429 and b"plan upgrade required" in reply.data.lower()


class _Retry(urllib3.Retry):
    """Too many requests in a second pass by themselves, but the other causes of a 429 do not."""

    def increment(self, *arguments: Any, **named: Any) -> Any:
        reply = named.get("response")
        is_final = reply is not None and (_is_spent(reply) or _needs_plan(reply))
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
        settings: dict[str, Any] = {"timeout": TIMEOUT, "retries": retries.new(retry_after_max=LONGEST_WAIT)}
        settings["headers"] = headers | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        proxy = None if proxy_bypass(self.host) else getproxies().get(str(place.scheme))
        self._pool = urllib3.ProxyManager(proxy, **settings) if proxy else urllib3.PoolManager(**settings)

    def page(self, parameters: dict[str, str], select: str, cursor: str = "*", given: int = 0, total: int = 0) -> Page:
        """Return a whole page. The earlier pages of its list have `given` so many works, and counted `total`.

        A server that runs out of time sends a part of a page with no cursor, which looks like the end of the list.
        """
        fields = parameters | {"select": select, "per_page": str(PAGE), "cursor": cursor}
        short = []
        for attempt in range(ASKS_AT_THE_END):
            time.sleep(BACKOFF * attempt)
            page = self._parsed(fields)
            if page.cursor or given + len(page.works) >= max(total, page.total):
                return page
            short.append(page)
        works, counted_now = max((page.works for page in short), key=len), max(page.total for page in short)
        due, arrived = total or counted_now, given + len(works)
        if due - arrived > max(min(FEW_WORKS, due // 10), DRIFT * due):
            raise Stopped(f"{self.host} keeps ending a list of {due:,} works after {arrived:,}. Wait a few minutes.")
        return Page(works, counted_now, None)

    def _parsed(self, fields: dict[str, str]) -> Page:
        for _ in range(RETRIES):  # a reply that declares no length can be cut with no error to show it
            reply = self._get(fields)
            try:
                answer = reply.json()
                works, count, following = answer["results"], int(answer["meta"]["count"]), answer["meta"]["next_cursor"]
                return Page(works, count, following if works else None)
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
        if _is_spent(reply) and not _needs_plan(reply):
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(time.time() + _wait(reply) + 60))
            more = "" if self._key else f" A free key from openalex.org, set as {KEY}, gives ten times as much at once."
            raise Stopped(f"Today's allowance at OpenAlex is spent. It is renewed by {when}.{more}")
        said = f"{reply.status}: {self._reason(reply)}"
        if (reply.status == 429 and not _needs_plan(reply)) or reply.status >= 500:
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
