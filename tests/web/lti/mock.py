"""A mock learning platform. It is served at localhost and the tool at 127.0.0.1, which browsers take for two sites."""

import json
import secrets
import threading
import time
from contextlib import contextmanager
from functools import cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = VOCABULARY + "membership#Learner", VOCABULARY + "membership#Instructor"

_KEEPER = """<script>
const kept = {};
addEventListener("message", ({ origin, source, data: { subject, message_id, key, value } }) => {
  if (subject === "org.imsglobal.lti.close") return void (document.title = "closed");
  if (subject === "lti.put_data") kept[origin + key] = value;
  source.postMessage({ subject: `${subject}.response`, message_id, key, value: kept[origin + key] }, origin);
});
</script>"""


@cache
def key_named(name):
    return rsa.generate_private_key(65537, 2048)


def _form(action, fields, target="_self"):
    inputs = "".join(f'<input type="hidden" name="{name}" value="{escape(value)}">' for name, value in fields.items())
    form = f'<form method="post" action="{escape(action)}" target="{target}">{inputs}</form>'
    return form + "<script>document.forms[0].submit()</script>"


class MockPlatform:
    def __init__(self, address):
        self.address = self.issuer = address
        self.client_id, self.key, self.family = "client", "first", "moodle"
        self.tool = None
        """The address of the tool, for pages."""
        self.launches, self.answers, self.registered, self.referrers, self.key_fetches = {}, [], [], [], 0

    def registration(self, **changes):
        return {
            "name": "Campus", "family": self.family, "issuer": self.issuer, "client_id": self.client_id,
            "authorization_url": f"{self.address}/auth", "keys_url": f"{self.address}/keys", "deployments": ["1"],
            "origins": [self.address], "exports": True,
        } | changes  # fmt: skip

    def claims(self, sub="7", roles=(LEARNER,), context="2", choosing=False, **more):
        """Further keywords are claims of LTI."""
        claims = {
            "message_type": "LtiDeepLinkingRequest" if choosing else "LtiResourceLinkRequest", "version": "1.3.0",
            "deployment_id": "1", "roles": list(roles), "resource_link": {"id": "link"},
            "context": {"id": context, "title": "Rocks and rivers"},
        } | more  # fmt: skip
        settings = {"deep_link_return_url": f"{self.address}/return", "accept_types": ["ltiResourceLink"], "data": "x"}
        linking = {LINKING + "deep_linking_settings": settings} if choosing else {}
        return {CLAIM + name: value for name, value in claims.items()} | ({"sub": sub} if sub else {}) | linking

    def sign(self, claims, nonce, key=None):
        now = int(time.time())
        whole = {"iss": self.issuer, "aud": self.client_id, "iat": now, "exp": now + 60, "nonce": nonce} | claims
        present = {name: value for name, value in whole.items() if value is not None}
        return jwt.encode(present, key_named(key or self.key), "RS256", headers={"kid": self.key})

    def page(self, claims, storage=""):
        """The address of a course's page that launches the tool in a frame."""
        self.launches[hint := secrets.token_hex(4)] = claims, {"lti_storage_target": storage} if storage else {}
        return f"{self.address}/course?hint={hint}"

    def get_course(self, query):
        login = {"iss": self.issuer, "client_id": self.client_id, "login_hint": "7", "lti_message_hint": query["hint"]}
        frames = '<iframe name="keeper" src="/keeper" hidden></iframe>' + self._frame("about:blank")
        form = _form(f"{self.tool}/lti/login", login | self.launches[query["hint"]][1], "tool")
        return frames + form.replace("document.forms", "onload = () => document.forms")

    def get_keeper(self, query):
        return _KEEPER

    def get_auth(self, query):
        """Like Moodle, it signs each launch once."""
        assert (query["client_id"], query["redirect_uri"]) == (self.client_id, f"{self.tool}/lti/launch")
        claims, storage = self.launches.pop(query["lti_message_hint"])
        fields = {"id_token": self.sign(claims, query["nonce"]), "state": query["state"]}
        return _form(query["redirect_uri"], fields | storage)

    def get_keys(self, query):
        self.key_fetches += 1
        public = RSAAlgorithm.to_jwk(key_named(self.key).public_key(), as_dict=True)
        return {"keys": [public | {"kid": self.key, "use": "sig", "alg": "RS256"}]}

    def post_return(self, body):
        self.answers.append(dict(parse_qsl(body))["JWT"])
        return "<h1>Added</h1>"

    def get_install(self, query):
        added = urlencode({"openid_configuration": f"{self.address}/configuration", "registration_token": "grant"})
        return self._frame(f"{query['link']}?{added}")

    def get_configuration(self, query):
        return {
            "issuer": self.issuer, "authorization_endpoint": f"{self.address}/auth", "jwks_uri": f"{self.address}/keys",
            "registration_endpoint": f"{self.address}/register",
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {"product_family_code": self.family},
        }  # fmt: skip

    def post_register(self, body):
        self.registered.append(json.loads(body))
        return {"client_id": self.client_id, TOOL: {"deployment_id": "1"} if self.family == "moodle" else {}}

    def _frame(self, address):
        style = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0"
        return f'{_KEEPER}<iframe name="tool" title="Tool" style="{style}" src="{escape(address)}"></iframe>'


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        platform, address = self.server.platform, urlsplit(self.path)
        platform.referrers.append(self.headers.get("Referer", ""))
        route = getattr(platform, f"{self.command.lower()}_{address.path[1:]}", None)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if route is None or (address.path == "/register" and self.headers["Authorization"] != "Bearer grant"):
            return self.send_error(401 if route else 404)
        answer = route(body or dict(parse_qsl(address.query)))
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if isinstance(answer, str) else "application/json")
        self.end_headers()
        return self.wfile.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.platform = MockPlatform(f"http://localhost:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.platform
        server.shutdown()
