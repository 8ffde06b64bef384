import json
import time

import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tests.server.serving import connect_http, http_server, loopback_peer, ping
from tests.support import fields_of

SECRET = "a shared key of at least 32 characters"
ISSUER_KEY = rsa.generate_private_key(65537, 2048)


class Gate:
    """A server behind sign-in, and the means to sign for it."""

    def __init__(self, base, issuer, key, algorithm):
        self.base, self.issuer, self.key, self.algorithm = base, issuer, key, algorithm

    def token(self, key=..., algorithm=None, kid="one", **claims):
        claims = {"sub": "ada", "iss": self.issuer, "aud": "pixels", **claims}
        claims.setdefault("exp", int(time.time()) + 600)
        key = self.key if key is ... else key
        return jwt.encode(claims, key, algorithm or self.algorithm, {"kid": kid})

    def stranger_key(self):
        return SECRET[::-1] if self.algorithm == "HS256" else rsa.generate_private_key(65537, 2048)


@pytest.fixture(scope="module", params=["jwt", "oauth"])
def gate(request):
    public = jwt.algorithms.RSAAlgorithm.to_jwk(ISSUER_KEY.public_key(), as_dict=True)
    with loopback_peer(json.dumps({"keys": [{**public, "kid": "one"}]}).encode()) as (issuer, _):
        env = {
            "MCP_AUTH_MODE": request.param,
            "MCP_AUTH_SECRET_KEY": SECRET,
            "MCP_JWT_EXPECTED_ISSUER": issuer,
            "MCP_JWT_EXPECTED_AUDIENCE": "pixels",
            "OAUTH_ISSUER_URL": issuer,
            "OAUTH_AUDIENCE": "pixels",
            "PIXELWRIGHT_TOOLS": "both",
        }
        signing = (SECRET, "HS256") if request.param == "jwt" else (ISSUER_KEY, "RS256")
        with http_server(**env) as base:
            yield Gate(base, issuer, *signing)


BAD_TOKENS = {
    "expired": lambda gate: gate.token(exp=int(time.time()) - 5),
    "not yet valid": lambda gate: gate.token(nbf=int(time.time()) + 300),
    "wrong key": lambda gate: gate.token(gate.stranger_key()),
    "wrong audience": lambda gate: gate.token(aud="another"),
    "wrong issuer": lambda gate: gate.token(iss="https://another.example"),
    "unsigned": lambda gate: gate.token(None, "none"),
    "another algorithm": lambda gate: gate.token(ec.generate_private_key(ec.SECP256R1()), "ES256"),
    "the other mode's key": lambda gate: (
        gate.token(ISSUER_KEY, "RS256") if gate.key == SECRET else gate.token(SECRET, "HS256")
    ),
    "rubbish": lambda gate: "a.b.c",
}


@pytest.mark.parametrize("fault", BAD_TOKENS)
def test_a_bad_token_is_refused(gate, fault):
    assert ping(gate.base, authorization=f"Bearer {gate.token()}").status_code == 200
    refused = ping(gate.base, authorization=f"Bearer {BAD_TOKENS[fault](gate)}")
    assert refused.status_code == 401
    assert 'error="invalid_token"' in refused.headers["www-authenticate"]


def test_a_missing_token_is_pointed_to_the_metadata(gate):
    refused = ping(gate.base)
    assert refused.status_code == 401
    address = refused.headers["www-authenticate"].split('resource_metadata="')[1].split('"')[0]
    assert address == f"{gate.base}/.well-known/oauth-protected-resource/mcp"
    metadata = httpx2.get(address).json()
    assert metadata["resource"] == f"{gate.base}/mcp"
    assert metadata.get("authorization_servers") == (None if gate.key == SECRET else [gate.issuer])


def test_health_needs_no_token_but_a_stream_does(gate):
    assert httpx2.get(f"{gate.base}/mcp").json()["status"] == "ok"
    stream = httpx2.get(f"{gate.base}/mcp", headers={"accept": "text/event-stream"})
    assert stream.status_code == 401


async def test_a_live_game_belongs_to_the_subject_that_started_it(gate, tmp_path):
    script = tmp_path / "game.py"
    script.write_text("import pyxel\npyxel.init(8, 8)\npyxel.run(int, int)\n", encoding="utf-8")
    async with (
        connect_http(gate.base, gate.token()) as ada,
        connect_http(gate.base, gate.token(sub="bob")) as bob,
    ):
        game = fields_of(await ada.call_tool("play", {"script": str(script)}))["game"]
        stolen = await bob.call_tool("play", {"game": game, "frames": 5})
        own = await ada.call_tool("play", {"game": game, "frames": 2, "close": True})
    assert stolen.is_error or not stolen.structured_content["ok"]
    assert fields_of(own)["frame"] == 2
