from django.contrib import admin
from django.templatetags.static import static
from django.urls import include, path
from django.views.generic import RedirectView

admin.site.site_header = admin.site.site_title = "Nexo Mail"
admin.site.index_title = "Settings"

urlpatterns = [
    path("admin/", admin.site.urls),
    path("favicon.ico", RedirectView.as_view(url=static("dashboard/icon.svg"))),
    path("", include("apps.dashboard.urls")),
]
