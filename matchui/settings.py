"""Django settings. What an operator may change comes from the environment; see docs/reference.md."""

import os
import secrets
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import dj_database_url
from filelock import FileLock

from matchui.accounts.openid.provider import provider_in

PACKAGE = Path(__file__).resolve().parent
# A wheel holds the templates and static files inside the package; a checkout has them beside it.
INSTALLED = (PACKAGE / "templates").is_dir()
ASSETS = PACKAGE if INSTALLED else PACKAGE.parent
DATA = Path(os.environ.get("MATCHUI_DATA") or (Path.home() / ".matchui" if INSTALLED else ASSETS / "data"))
DATA = DATA.expanduser().resolve()
DATA.mkdir(mode=0o700, parents=True, exist_ok=True)


def _secret_key() -> str:
    path = DATA / "secret-key"
    with FileLock(DATA / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


SECRET_KEY = os.environ.get("MATCHUI_SECRET_KEY") or _secret_key()
DEBUG = False
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *os.environ.get("MATCHUI_HOSTS", "").replace(",", " ").split(),
]

PUBLIC_URL = urlsplit(os.environ.get("MATCHUI_URL", ""))
if PUBLIC_URL.hostname:
    ALLOWED_HOSTS.append(PUBLIC_URL.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{PUBLIC_URL.scheme}://{PUBLIC_URL.netloc}"]
if PUBLIC_URL.scheme == "https":
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SILENCED_SYSTEM_CHECKS = [
        "security.W021"
    ]  # Joining the browsers' preload list is the operator's decision.
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_REDIRECT_EXEMPT = ["^health/$"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        # Plotly writes style attributes, and draws heat maps as images.
        "style-src": ["'self'", "'unsafe-inline'"],
        "img-src": ["'self'", "data:", "blob:"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

INSTALLED_APPS = [
    "matchui",
    "matchui.accounts",
    "matchui.jobs",
    "matchui.projects",
    "matchui.advising",
    "matchui.review",
    "matchui.profiles",
    "matchui.rules",
    "matchui.workbench",
    "matchui.studies",
    "matchui.operating",
    "matchui.api",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "axes",
]
MIDDLEWARE = [
    # Otherwise Back shows a page as it once was, even after signing out. Static files do not pass here.
    "django.views.decorators.cache.never_cache",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "matchui.operating.repeats.WritesOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "matchui.accounts.access.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "matchui.operating.limits.UploadRate",
    "matchui.operating.limits.NoNul",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "matchui.urls"
ASGI_APPLICATION = "matchui.asgi.application"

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
                "matchui.accounts.access.company_login",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "matchui.projects.filters",
                "matchui.review.filters",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static", ("plotly", str(files("plotly") / "package_data"))]

DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA / "matchui.sqlite3",
        "CONN_MAX_AGE": 60,
        "OPTIONS": {
            # FULL syncs each commit, so that an acknowledged answer survives a power cut. On macOS only
            # `fullfsync` empties the drive's cache. `secure_delete` overwrites what is deleted.
            "init_command": (
                "PRAGMA fullfsync=ON; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; PRAGMA journal_mode=WAL"
            ),
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
        },
    }
}
if url := os.environ.get("DATABASE_URL"):
    DATABASES["default"] = dj_database_url.parse(url, conn_health_checks=True)
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 20, "timeout": 10}
elif not DATABASES["default"]["NAME"].exists():
    # SQLite gives its journal files the mode of the database, so this keeps all of them private.
    DATABASES["default"]["NAME"].touch(mode=0o600)
REDIS_URL = os.environ.get("REDIS_URL", "")
CHANNEL_LAYERS = {
    "default": {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}}
    if REDIS_URL
    else {"BACKEND": "channels.layers.InMemoryChannelLayer"}
}
# Apart, so that rendered cards never push out the counts behind the rate limits.
CACHES = {
    name: {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": name,
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    }
    for name in ("default", "template_fragments")
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "matchui.accounts.access.throttled_name"
# The page to go to after signing in may be a one-time link, or hold a Prolific id.
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "next"]
AXES_LOCKOUT_TEMPLATE = "429.html"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
OPENID = provider_in(os.environ)
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"
LOGOUT_REDIRECT_URL = "sign-in"
# Cookies ignore the port, so Django's usual names would clash with other applications on localhost.
SESSION_ENGINE = "matchui.accounts.sessions"
SESSION_COOKIE_NAME = "matchui_session"
CSRF_COOKIE_NAME = "matchui_csrf"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

MAIL_SERVER = urlsplit(os.environ.get("MATCHUI_MAIL", ""))
MAIL_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}
MAILS = bool(MAIL_SERVER.geturl())
EMAIL_HOST, EMAIL_PORT = MAIL_SERVER.hostname, MAIL_SERVER.port or MAIL_PORTS.get(MAIL_SERVER.scheme)
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = (
    unquote(MAIL_SERVER.username or ""),
    unquote(MAIL_SERVER.password or ""),
)
EMAIL_USE_TLS, EMAIL_USE_SSL = MAIL_SERVER.scheme == "smtp", MAIL_SERVER.scheme == "smtps"
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = os.environ.get("MATCHUI_MAIL_FROM") or f"MatchUI <matchui@{PUBLIC_URL.hostname}>"

# Confirming the renames of a large schema sends a field for each.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 25_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 4 * 2**20

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "matchui.operating.logs.Discreet",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "matchui": {"level": "INFO"}},
}
