from django.contrib.auth import views as auth
from django.urls import path

from apps.dashboard.views import briefing, runs, sign_in

urlpatterns = [
    path("", briefing.briefing, name="briefing"),
    path("progress/<int:run_id>/", briefing.progress, name="progress"),
    path("triage/", briefing.triage_now, name="triage_now"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/<int:run_id>/", runs.run_page, name="run"),
    path("runs/<int:run_id>/events/", runs.events, name="run_events"),
    path("runs/<int:run_id>/resume/", runs.resume, name="resume"),
    path("runs/<int:run_id>/cancel/", runs.cancel, name="cancel"),
    path("runs/<int:run_id>/files/<path:name>", runs.artifact, name="artifact"),
    path("transcripts/<int:transcript_id>/", runs.transcript, name="transcript"),
    path("sign-in/", sign_in.SignInByLink.as_view(), name="sign_in"),
    path("login/", auth.LoginView.as_view(template_name="dashboard/login.html"), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
]
