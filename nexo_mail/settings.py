"""Defines the Django and Celery settings, from the environment and the data folder."""

import os
import re
import socket
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
import tzlocal

from apps.operations import variables
from nexo_mail import home

django_stubs_ext.monkeypatch()

DATA_FOLDER = home.create_data_folder()
# A wheel carries skills, templates and static files inside this package; a checkout has them beside it.
PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
SKILLS_FOLDER = ASSETS / "skills"
LOG_FILE = DATA_FOLDER / "nexo-mail.log"

SECRET_KEY = os.environ.get("NEXO_MAIL_SECRET_KEY") or home.stored_secret_key(DATA_FOLDER)
WORKER_NAME = (
    os.environ.get("NEXO_MAIL_WORKER", "").strip() or socket.gethostname().partition(".")[0]
).lower()
LEASE_SECONDS = variables.lease_seconds()
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *environ.Env().list("NEXO_MAIL_HOSTS", default=[])]

# These apply behind a reverse proxy.
PUBLIC_URL = variables.public_url()
TRUSTED_PROXIES = variables.trusted_proxies()
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
if PUBLIC_URL:
    ALLOWED_HOSTS.append(re.sub(r":\d+$", "", urlsplit(PUBLIC_URL).netloc))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

INSTALLED_APPS = [
    "nexo_mail.celery.CeleryConfig",
    "apps.dashboard",
    "apps.operations",
    "apps.assistant",
    "apps.pipeline",
    "apps.briefing",
    "apps.followups",
    "apps.triage",
    "apps.money",
    "apps.schedule",
    "apps.people",
    "apps.newsletters",
    "apps.joins",
    "apps.mail",
    "apps.harness",
    "apps.skills",
    "apps.runs",
    "apps.core",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_celery_beat",
    "django_htmx",
    "simple_history",
]

MIDDLEWARE = [
    "apps.operations.proxy.behind_proxy",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "apps.dashboard.middleware.SignInRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "apps.dashboard.middleware.private_pages",
    "apps.dashboard.middleware.explained_errors",
    "apps.dashboard.middleware.reader_time_zone",
]

ROOT_URLCONF = "nexo_mail.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # This spares a collectstatic step.

DATABASES = {
    "default": variables.database()
    or {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_FOLDER / "nexo-mail.sqlite3"}
}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # Taking the write lock up front is what keeps concurrent writers from "database is locked".
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=NORMAL",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend", "sesame.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [{"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"}]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "briefing"
LOGOUT_REDIRECT_URL = "login"
SESAME_MAX_AGE = 60 * 60
SESAME_TOKENS = ["sesame.tokens_v2"]
# Cookies are shared by every port of a host, so the default names would collide with other local apps.
SESSION_COOKIE_NAME = "nexo_mail_session"
CSRF_COOKIE_NAME = "nexo_mail_csrf"
SESSION_COOKIE_AGE = 90 * 24 * 60 * 60

# The machine's zone is the reader's until they choose another.
TIME_ZONE = tzlocal.get_localzone_name() or "UTC"
USE_I18N = False

CELERY_TASK_IGNORE_RESULT = True
CELERY_RESULT_EXPIRES = None
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # A worker outlasts any outage of Redis.
CELERY_TASK_PUBLISH_RETRY = False  # The workers' sweep delivers whatever is lost.
CELERY_BEAT_SCHEDULER = "apps.core.beat:Scheduler"
CELERY_BEAT_SYNC_EVERY = 1  # Otherwise a beat that is killed forgets a tick, and makes it up.
CELERY_TIMEZONE = TIME_ZONE
CELERY_BROKER_URL = os.environ.get("REDIS_URL") or "filesystem://localhost"
if CELERY_BROKER_URL.startswith("filesystem:"):
    CELERY_BROKER_TRANSPORT = "nexo_mail.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(DATA_FOLDER / "queue"),
        "data_folder_out": str(DATA_FOLDER / "queue"),
        "control_folder": str(DATA_FOLDER / "queue-control"),
        "polling_interval": 0.1,
    }
else:
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 5, "socket_timeout": 30}

# Tracebacks go to a file; the terminal gets sentences.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {
        "file": {
            "class": "nexo_mail.log.LogFile",
            "filename": LOG_FILE,
            "formatter": "plain",
            "level": "WARNING",
            "encoding": "utf-8",
            "delay": True,
        }
    },
    "root": {"handlers": ["file"], "level": "WARNING"},
}
