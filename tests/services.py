"""A loopback stand-in for the four services, written from their documentation."""

import base64
import html
import json
import re
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

SECRET = "s3cret-value"
_POSTING = {
    "/api/v1/statuses": "mastodon",
    "/xrpc/com.atproto.repo.putRecord": "bluesky",
    "/2/tweets": "x",
    f"/api/webhooks/1/{SECRET}": "discord",
}


def _jwt(seconds):
    parts = [{"alg": "none"}, {"exp": int(time.time() + seconds), "sub": "did:plc:bot"}, "mark"]
    return ".".join(
        base64.urlsafe_b64encode(json.dumps(p).encode()).decode().rstrip("=") for p in parts
    )


class Services(ThreadingHTTPServer):
    """`mishaps[service]` lists the fates of its next posts.

    A fate is None for none, a status, a whole answer as (status, content, headers), or a post that
    is kept while its answer is dropped ("drop"), comes too late ("stall") or never ends
    ("trickle"). A post that is "late" is kept only after the client has given up.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts = {service: [] for service in _POSTING.values()}
        self.mishaps = {service: [] for service in _POSTING.values()}
        self.forbidden_texts = set()
        self.keys, self.calls = {}, []
        self.session_lasts, self.limit_lasts = 7200, 0.2
        self.honours_keys = self.honours_max_id = self.lets_read = True
        self.page_size, self.clock_lag = 2, timedelta(0)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def texts(self, service):
        return [post["text"] for post in self.posts[service]]

    def handle_error(self, *_):
        """Clients that are killed or time out are expected."""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, content, headers=()):
        data = json.dumps(content).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **dict(headers),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def status(self, number):
        post = self.server.posts["mastodon"][number - 1]
        content = "<p>" + html.escape(post["text"]).replace("\n\n", "</p><p>") + "</p>"
        return {
            "id": str(number),
            "url": f"https://town.example/@bot/{number}",
            "content": content,
            "created_at": (datetime.now(UTC) - self.server.clock_lag).isoformat(),
        }

    def do_GET(self):
        server, address = self.server, urlsplit(self.path)
        query, count = dict(parse_qsl(address.query)), len(server.posts["mastodon"])
        server.calls.append(address.path)
        if address.path.endswith("getRecord"):
            if query["rkey"] not in server.keys:
                return self.answer(400, {"error": "RecordNotFound"})
            record = server.posts["bluesky"][server.keys[query["rkey"]] - 1]["record"]
            return self.answer(200, {"uri": "at://did:plc:bot/a.b.c/d", "value": record})
        if "/accounts/" in address.path and not server.lets_read:
            return self.answer(403, {"error": "This action is outside the authorized scopes"})
        if address.path.endswith("/statuses"):
            before = int(query.get("max_id", count + 1)) if server.honours_max_id else count + 1
            numbers = range(before - 1, 0, -1)[: server.page_size]
            return self.answer(200, list(map(self.status, numbers)))
        return self.answer(200, {"id": "7", "statuses_count": count, "version": "4.4.0"})

    def do_POST(self):
        server, path = self.server, urlsplit(self.path).path.rstrip("/")
        server.calls.append(path)
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        body = json.loads(raw) if raw.startswith("{") else dict(parse_qsl(raw))
        if path.endswith("Session"):
            if body.get("password", SECRET) != SECRET:
                return self.answer(401, {"error": "AuthenticationRequired"})
            tokens = {"accessJwt": _jwt(server.session_lasts), "refreshJwt": _jwt(10**6)}
            return self.answer(200, tokens | {"did": "did:plc:bot", "handle": "bot.example"})
        if not (service := _POSTING.get(path)):
            return self.answer(404, {"message": f"Unknown Webhook {path}", "code": 10015})
        if service in ("mastodon", "x") and "wrong" in (token := self.headers["Authorization"]):
            return self.answer(401, {"error": f"bad token {token}", "title": "Unauthorized"})
        text = body.get("status") or body.get("content") or body.get("record", body)["text"]
        if text in server.forbidden_texts:
            return self.answer(403 if service == "x" else 400, {"error": "NotPermitted"})
        mishap = server.mishaps[service].pop(0) if server.mishaps[service] else None
        if isinstance(mishap, tuple):
            return self.answer(*mishap)
        if isinstance(mishap, int):
            until = time.time() + server.limit_lasts
            iso = datetime.fromtimestamp(until, UTC).isoformat()
            headers = {
                "X-RateLimit-Reset": iso,
                "RateLimit-Reset": until,
                "x-rate-limit-reset": until,
            }
            waiting = {"retry_after": server.limit_lasts} if mishap == 429 else {}
            return self.answer(mishap, {"error": "Mishap", **waiting}, headers)
        if mishap == "late":
            time.sleep(1.5)
        answer = self.accept(service, body | {"text": text})
        while mishap == "trickle":
            self.wfile.write(b"H")
            time.sleep(0.05)
        if mishap == "stall":
            time.sleep(1.5)
        return None if mishap else self.answer(200, answer)

    def accept(self, service, post):
        posts, keys = self.server.posts[service], self.server.keys
        key = post.get("rkey")
        if self.server.honours_keys:
            key = self.headers.get("Idempotency-Key") or key
        if key is None or key not in keys:
            posts.append(post)
            keys[key] = len(posts)
        if service == "mastodon":
            return self.status(keys[key])
        if service == "bluesky":
            assert re.fullmatch("[2-7a-j][2-7a-z]{12}", key)
            return {"uri": f"at://did:plc:bot/app.bsky.feed.post/{key}", "cid": "bafy"}
        assert service == "x" or "wait=True" in self.path or "wait=true" in self.path
        return {"id": "1", "data": {"id": "1", "text": post["text"]}}
