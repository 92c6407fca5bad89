"""Routes URLs to the dashboard and the admin."""

from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.templatetags.static import static
from django.urls import include, path, re_path
from django.views.generic import RedirectView

from apps.dashboard.views.settings import moved

admin.site.site_header = admin.site.site_title = "Nexo Mail"
admin.site.index_title = "Settings"

# These had pages in the admin, whose addresses lead to the pages that set-up and Settings share.
MOVED = {
    r"mail/source/(?P<source_id>\d+)/delete/": "remove_inbox",
    r"mail/source/(?P<source_id>\d+)/": "change_inbox",
    r"mail/source/add/": "setup_inbox",
    r"mail/": "settings",
    r"harness/languagemodel/(?P<model_id>\d+)/delete/": "remove_model",
    r"harness/languagemodel/(?P<model_id>\d+)/": "change_model",
    r"harness/languagemodel/": "setup_model",
    r"core/": "settings",
    r"django_celery_beat/": "schedule",
}

urlpatterns = [
    # There is one sign-in page, so that one throttle covers every attempt.
    path("admin/login/", login_not_required(RedirectView.as_view(pattern_name="login", query_string=True))),
    *(re_path(f"^admin/{pattern}", moved, {"to": name}) for pattern, name in MOVED.items()),
    path("admin/", admin.site.urls),
    path("favicon.ico", RedirectView.as_view(url=static("dashboard/icon.svg"))),
    path("", include("apps.dashboard.urls")),
]
