"""A server on 127.0.0.1 that answers as OpenAlex documents, with invented works, and that goes wrong on request."""

import json
import random
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOPICS = [
    "indoor positioning fingerprint localization trilateration signal",
    "contact tracing pandemic exposure privacy notification",
    "wearable heart monitoring patient electrode rehabilitation",
    "mesh routing topology latency relay flooding",
]
PLACES = [("Northfield University", "US"), ("Wexmoor Institute", "GB"), ("Lanshui University", "CN")]
FAMILIES = ["Anvik", "Brill", "Corvane", "Dusk", "Elmire", "Fenn", "Grale", "Hollin", "Ishet", "Jorren", "Kettle"]
CITED = 900_000  # works from this number on are only cited
FILTERS = {"publication_year", "doi", "openalex", "type", "language"}
REFUSALS = {
    500: (500, "No", None),
    "busy": (429, "Rate limit exceeded", 1),
    "spent": (429, "Rate limit exceeded", 7200),
    "plan": (429, "Plan upgrade required", None),
}


@cache
def work(number):
    draw, words = random.Random(number), TOPICS[topic := number % len(TOPICS)].split()
    index = {}
    for place, word in enumerate(["bluetooth", *draw.choices(words, k=14), "results", "are", "shown"]):
        index.setdefault(word, []).append(place)
    authorships = [
        {
            "author": {"id": f"https://openalex.org/A{family}", "display_name": f"Jora {family}"},
            "institutions": [{"display_name": name, "country_code": country}],
            "countries": [country],
            "is_corresponding": not place,
        }
        for place, (family, (name, country)) in enumerate(
            zip(draw.sample(FAMILIES, 2), draw.choices(PLACES, k=2), strict=True)
        )
    ]
    return {
        "id": f"https://openalex.org/W{number}",
        "doi": f"https://doi.org/10.5555/w{number}",
        "ids": {"openalex": f"https://openalex.org/W{number}"},
        "title": f"{' '.join(draw.sample(words, 3)).capitalize()} in study {number}",
        "publication_year": (1990 if number >= CITED else 2015) + number // 4 % 10,
        "type": "article",
        "language": "en",
        "primary_location": {"source": {"display_name": f"Journal of {words[0].title()}"}},
        "biblio": {"volume": str(number % 40 + 1), "first_page": str(number % 997 + 1)},
        "authorships": authorships,
        "abstract_inverted_index": index,
        "keywords": [{"display_name": word} for word in draw.sample(words, 3)],
        "topics": [{"display_name": words[0].title()}],
        "cited_by_count": draw.randrange(50),
        "is_retracted": False,
        "referenced_works": [f"https://openalex.org/W{CITED + 4 * each + topic}" for each in draw.sample(range(15), 5)],
        "locations": ["not asked for"],
    }


class OpenAlex(ThreadingHTTPServer):
    """`faults` maps the number of a request to what happens to it. `seen` has each request's parameters and key."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.size, self.faults, self.seen, self.key = 250, {}, [], None
        self.unlisted = 0  # works that are counted and never given
        self.held, self.released = threading.Event(), threading.Event()

    def matches(self, asked):
        filters = dict(part.split(":", 1) for part in asked.get("filter", "").split(",") if part)
        if unknown := filters.keys() - FILTERS:
            raise ValueError(f"Unknown filter field: {min(unknown)}.")
        if int(asked["per_page"]) > 100 or any(value.count("|") >= 100 for value in filters.values()):
            raise ValueError("Too many.")
        if "openalex" in filters:
            return [int(each[1:]) for each in filters["openalex"].split("|")]
        if "doi" in filters:
            return [int(doi[9:]) for doi in filters["doi"].split("|") if doi.startswith("10.5555/w")]
        return range(0 if "nothing" in asked.get("search.title_and_abstract", "") else self.size)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, asked = self.server, dict(parse_qsl(urlsplit(self.path).query))
        key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        server.seen.append((asked, key))
        fault = server.faults.get(len(server.seen))
        if fault == "hang":
            server.held.set()
            return server.released.wait(60)
        if key and key != server.key:
            return self.reply(401, {"error": "Unauthorized", "message": f"Invalid key {key}"})
        if fault in REFUSALS or len(self.path) > 4094:
            status, error, wait = REFUSALS.get(fault, (414, "No", None))
            return self.reply(status, {"error": error}, wait=wait)
        if isinstance(fault, tuple):  # ("size", N)
            server.size = fault[1]
        try:
            numbers = server.matches(asked)
        except ValueError as error:
            return self.reply(400, {"error": "Invalid filter", "message": str(error)})
        start = 0 if asked["cursor"] == "*" else int(asked["cursor"])
        end = min(start + int(asked["per_page"]), len(numbers))
        page = numbers[start - (fault == "overlap") : end]
        if is_short := str(fault).startswith("short"):
            page = page[: len(page) // 2]
        results = [{name: work(number)[name] for name in asked["select"].split(",")} for number in page]
        count = start + len(page) if fault == "short, and counted so" else len(numbers) + server.unlisted
        meta = {"count": count, "next_cursor": str(end) if page and not is_short else None}
        return self.reply(200, {"meta": meta, "results": results}, fault=fault)

    def reply(self, status, answer, wait=None, fault=None):
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("X-RateLimit-Remaining", 0 if status == 429 else 900)
        if wait:
            self.send_header("Retry-After", wait)
        if fault != "cut, with no length":
            self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if str(fault).startswith("cut") else body)

    def log_message(self, *_):
        pass
