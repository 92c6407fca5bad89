"""Stands in for Microsoft's sign-in service, on loopback. Dovecot accepts its tokens."""

import base64
import hashlib
import json
import os
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import urlopen

import jwt

from tests.support.dovecot import TOKEN_KEY, token_for

CLIENT_ID = "00001111-aaaa-2222-bbbb-3333cccc4444"
SCOPE = "https://outlook.office.com/IMAP.AccessAsUser.All"


class SignInService(ThreadingHTTPServer):
    def __init__(self, account):
        super().__init__(("127.0.0.1", 0), Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(account.server.root / "server.pem")
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"https://localhost:{self.server_port}/common"
        self.user = account.user
        self.trusted = mock.patch.dict(os.environ, REQUESTS_CA_BUNDLE=str(account.server.ca_file))
        self.options = ["--client-id", CLIENT_ID, "--tenant", self.url, "--ca-file", account.server.ca_file]
        self.lifetime = 3600
        self.polls = []  # the errors to answer before the reader has signed in
        self.refresh_token = None  # only the latest is good
        self.grants = []
        self.blocks_codes = False  # as a tenant's security defaults do
        self.challenge = self.nonce = None

    def __enter__(self):
        self.trusted.start()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.trusted.stop()
        self.shutdown()
        self.server_close()

    def visit(self, address):
        """Acts as the reader's browser: signs in, and posts the answer to the redirect address."""
        asked = dict(parse_qsl(urlsplit(address).query))
        assert (asked["login_hint"], urlsplit(asked["redirect_uri"]).hostname) == (self.user, "localhost")
        assert {SCOPE, "offline_access"} <= set(asked["scope"].split())
        self.challenge, self.nonce = asked["code_challenge"], asked["nonce"]
        answer = urlencode({"code": "granted", "state": asked["state"]}).encode()
        threading.Thread(target=lambda: urlopen(asked["redirect_uri"], answer).close()).start()
        return True

    def answer(self, path, form):
        if form["client_id"] != CLIENT_ID:
            return {
                "error": "unauthorized_client",
                "error_description": "AADSTS700016: No such app.\r\nTrace ID: 1",
            }
        if path.endswith("/devicecode"):
            assert {SCOPE, "offline_access"} <= set(form["scope"].split())
            code = {
                "user_code": "ABCD1234",
                "device_code": "device",
                "verification_uri": f"{self.url}/device",
            }
            return {**code, "expires_in": 900, "interval": 1}
        self.grants.append(form["grant_type"].rpartition(":")[2])
        if self.blocks_codes and self.grants[-1] == "device_code":
            return {"error": "invalid_grant", "error_description": "AADSTS530035: Access has been blocked."}
        if form["grant_type"] == "authorization_code":
            proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
            assert (form["code"], proof.decode().rstrip("=")) == ("granted", self.challenge)
        if self.polls:
            return {"error": self.polls.pop(0)}
        if form["grant_type"] == "refresh_token" and form["refresh_token"] != self.refresh_token:
            return {"error": "invalid_grant", "error_description": "AADSTS70000: The grant has expired."}
        self.refresh_token = f"refresh-{len(self.grants)}"
        now = int(time.time())
        claims = {"aud": CLIENT_ID, "iss": f"{self.url}/v2.0", "sub": "1", "iat": now, "exp": now + 3600}
        claims |= {"nonce": self.nonce} if self.nonce else {}
        return {
            "token_type": "Bearer",
            "scope": SCOPE,
            "expires_in": self.lifetime,
            "access_token": token_for(self.user),
            "refresh_token": self.refresh_token,
            "id_token": jwt.encode({**claims, "preferred_username": self.user}, TOKEN_KEY),
            "client_info": base64.urlsafe_b64encode(b'{"uid": "1", "utid": "2"}').decode(),
        }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = self.server.url
        endpoints = {"authorization": "authorize", "token": "token", "device_authorization": "devicecode"}
        self.send(
            {"issuer": f"{url}/v2.0"}
            | {f"{name}_endpoint": f"{url}/oauth2/v2.0/{path}" for name, path in endpoints.items()}
        )

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.send(self.server.answer(self.path, form))

    def send(self, body):
        self.send_response(400 if "error" in body else 200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass
