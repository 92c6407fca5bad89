"""Defines the Django settings for tests."""

import atexit
import os
import shutil
import tempfile

from tests.support import servers

# Before the real settings load, so that no test meets the developer's own mail, model or database.
for name in [
    name for name in os.environ if name.startswith("NEXO_MAIL_") or name in ("DATABASE_URL", "REDIS_URL")
]:
    del os.environ[name]
os.environ["NEXO_MAIL_HOME"] = tempfile.mkdtemp(prefix="nexo-mail-tests-")
os.environ["NEXO_MAIL_TIME_ZONE"] = "America/Chicago"
atexit.register(shutil.rmtree, os.environ["NEXO_MAIL_HOME"], ignore_errors=True)
if servers.IN_USE:
    os.environ.update(DATABASE_URL=servers.POSTGRES.url("postgres"), REDIS_URL=servers.REDIS.url)

from nexo_mail.settings import *  # noqa: E402, F403
from nexo_mail.settings import DATA_FOLDER, DATABASES  # noqa: E402

if not servers.IN_USE:
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_FOLDER / "test.sqlite3")}  # a file, as runs use threads
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
