from django.contrib import admin
from django.urls import include, path

admin.site.site_header = admin.site.site_title = "Nexo Mail"
admin.site.index_title = "Settings"

urlpatterns = [path("admin/", admin.site.urls), path("", include("apps.dashboard.urls"))]
