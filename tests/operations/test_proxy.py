"""Tests the pages behind a reverse proxy, with a real nginx."""

import os
import re
import shutil
import ssl
import subprocess
import sys
from contextlib import contextmanager
from ipaddress import ip_network
from pathlib import Path

import httpx
import pytest
import trustme

from apps.operations import notifications
from apps.operations.models import Target
from tests.operations.test_notifications_and_feed import receiver  # noqa: F401 (a fixture)
from tests.support.waiting import free_port, is_listening, wait_for

pytestmark = pytest.mark.slow

MANUAL = Path(__file__).parents[2] / "docs" / "operations.md"
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    {server}
}}
"""
GUESS = {"username": "reader", "password": "guess"}


@contextmanager
def nginx(folder, port, upstream):
    """With the manual's own configuration. Yields a TLS context that trusts it."""
    if not (program := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("nginx is not installed")
    folder.mkdir()
    authority, context = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(context)
    authority.issue_cert("127.0.0.2").private_key_and_cert_chain_pem.write_to_path(folder / "site.pem")
    server = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.S)[1]
    server = server.replace("listen 443", f"listen 127.0.0.2:{port}").replace(":8025", f":{upstream}")
    (folder / "nginx.conf").write_text(NGINX.format(server=re.sub(r"/etc/\S+\.pem", "site.pem", server)))
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_for((folder / "nginx.pid").exists, 15)
            yield context
        finally:
            process.terminate()


def submit(browser, path, fields, **headers):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(path).text)[1]
    headers = {"Origin": str(browser.base_url).rstrip("/"), **headers}
    return browser.post(path, data={**fields, "csrfmiddlewaretoken": token}, headers=headers)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux answers at every loopback address")
def test_the_pages_work_behind_nginx(installation, tmp_path):
    port, upstream = free_port(), free_port()
    url = f"https://127.0.0.2:{port}"

    def browser_at(address):
        transport = httpx.HTTPTransport(verify=context, local_address=address)
        return httpx.Client(base_url=url, transport=transport, follow_redirects=True, timeout=60)

    with nginx(tmp_path / "nginx", port, upstream) as context:
        web = installation.start(
            "web", "--bind", f"127.0.0.1:{upstream}", NEXO_MAIL_URL=f"{url}/", NEXO_MAIL_PROXY="127.0.0.1"
        )
        link = web.stdout.readline().strip()
        assert link.startswith(f"{url}/sign-in/")
        wait_for(lambda: is_listening(upstream))

        with browser_at("127.0.0.3") as guesser:
            tries = [submit(guesser, "/login/", GUESS, **{"X-Real-IP": f"127.0.1.{n}"}) for n in range(5)]
            assert [answer.status_code for answer in (*tries, guesser.get("/login/"))] == [200] * 5 + [429]

        with browser_at("127.0.0.4") as reader:
            assert reader.get("/login/").status_code == 200
            page = reader.get(link)
            assert (str(page.url).startswith(url), "/logout/" in page.text) == (True, True)
            assert [cookie.secure for cookie in reader.cookies.jar] == [True, True]
            assert reader.get("/static/dashboard/style.css").status_code == 200
            feeds = "/admin/operations/calendarfeed/add/"
            assert submit(reader, feeds, {"name": "x"}, Origin="https://other.example").status_code == 403
            address = re.search(r"Subscribe to (\S+)", submit(reader, feeds, {"name": "Laptop"}).text)[1]
            assert address.startswith(f"{url}/calendar/")
            assert reader.get(address).text.startswith("BEGIN:VCALENDAR")
            assert reader.get("/", headers={"Host": "other.example"}).status_code == 400


def test_only_the_proxy_is_believed_about_a_clients_address(database, client, settings):
    settings.TRUSTED_PROXIES = [ip_network("127.0.0.8/30")]

    def statuses(peer, claimed):
        return [
            client.post("/login/", GUESS, REMOTE_ADDR=peer, HTTP_X_REAL_IP=claimed.format(n)).status_code
            for n in range(6)
        ]

    assert statuses("127.0.0.9", "192.0.2.{}") == [200] * 6
    throttled = [200] * 5 + [429]
    assert statuses("127.0.0.1", "192.0.2.{}") == throttled
    assert statuses("127.0.0.9", "2001:db8::{}") == throttled
    assert statuses("127.0.0.9", "no address {}") == throttled


def test_a_request_for_the_public_address_has_its_scheme(database, client, settings):
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = "https://mail.example", ["*"]
    requests = [client.get("/login/", HTTP_HOST=host).wsgi_request for host in ("mail.example", "localhost")]
    assert [request.scheme for request in requests] == ["https", "http"]


def test_a_notification_links_to_the_public_address(receiver, settings):  # noqa: F811
    settings.PUBLIC_URL = "https://mail.example"
    assert notifications.send(Target.objects.get(), "Title", "Text")
    assert receiver.received == [("Title", "Text\n\nhttps://mail.example/")]
