from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.templatetags.static import static
from django.urls import include, path
from django.views.generic import RedirectView

admin.site.site_header = admin.site.site_title = "Nexo Mail"
admin.site.index_title = "Settings"

urlpatterns = [
    # One sign-in page, so one throttle.
    path("admin/login/", login_not_required(RedirectView.as_view(pattern_name="login", query_string=True))),
    path("admin/", admin.site.urls),
    path("favicon.ico", RedirectView.as_view(url=static("dashboard/icon.svg"))),
    path("", include("apps.dashboard.urls")),
]
