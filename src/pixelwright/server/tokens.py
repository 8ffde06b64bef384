"""Bearer tokens: signed with a shared key (`jwt`), or by an issuer's published keys (`oauth`)."""

import asyncio
import hashlib
import logging
from typing import Any

import jwt
from mcp.server.auth.provider import AccessToken

from pixelwright.settings import Settings

logger = logging.getLogger("pixelwright.auth")

_PUBLIC_KEY_ALGORITHMS = [
    *(f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)),
    "EdDSA",
]
# An issuer's clock may run a little ahead of ours. The SDK holds expiry to the second.
_CLOCK_SKEW_SECONDS = 30


class Verifier:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._issuer = (settings.oauth_issuer or "").rstrip("/")
        keys_url = settings.oauth_jwks_uri or f"{self._issuer}/.well-known/jwks.json"
        self._keys = jwt.PyJWKClient(keys_url, timeout=5) if settings.auth_mode == "oauth" else None

    async def verify_token(self, token: str) -> AccessToken | None:
        try:
            if self._keys:
                claims = await asyncio.to_thread(self._decode_issued, token, self._keys)
            else:
                claims = self._decode_shared(token)
        # A key of the wrong kind for the token's algorithm is a TypeError.
        except (jwt.PyJWTError, TypeError, ValueError) as error:
            logger.warning("token refused", extra={"why": type(error).__name__})
            return None
        client = claims.get("client_id") or claims.get("cid") or claims.get("azp")
        # Tokens that name nobody must still not share each other's live games.
        subject = str(claims.get("sub") or client or hashlib.sha256(token.encode()).hexdigest())
        return AccessToken(
            token=token,
            client_id=str(client or subject),
            subject=subject,
            scopes=[],
            expires_at=int(claims["exp"]) if "exp" in claims else None,
        )

    def _decode_shared(self, token: str) -> dict[str, Any]:
        settings = self._settings
        assert settings.auth_secret is not None
        return jwt.decode(
            token,
            settings.auth_secret.get_secret_value(),
            algorithms=["HS256"],
            issuer=settings.jwt_issuer,
            audience=settings.jwt_audience,
            leeway=_CLOCK_SKEW_SECONDS,
            options={"verify_aud": settings.jwt_audience is not None},
        )

    def _decode_issued(self, token: str, keys: jwt.PyJWKClient) -> dict[str, Any]:
        key_id = jwt.get_unverified_header(token).get("kid")
        key = keys.get_signing_key(key_id) if key_id else keys.get_jwk_set().keys[0]
        return jwt.decode(
            token,
            key.key,
            algorithms=_PUBLIC_KEY_ALGORITHMS,
            issuer=[self._issuer, f"{self._issuer}/"],
            audience=self._settings.oauth_audience,
            leeway=_CLOCK_SKEW_SECONDS,
        )
