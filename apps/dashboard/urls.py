from django.contrib.auth import views as auth
from django.urls import path

from apps.dashboard.throttle import throttled
from apps.dashboard.views import ask, briefing, calendar, mail, money, previews, runs, setup, sign_in, status

urlpatterns = [
    path("", briefing.briefing, name="briefing"),
    path("act/", briefing.act, name="act"),
    path("folded/<str:key>/", briefing.folded, name="folded"),
    path("messages/<int:message_id>/", mail.thread, name="message"),
    path("messages/<int:message_id>/noise/", mail.noise_from, name="noise_from"),
    path("messages/<int:message_id>/payment/", money.payment, name="payment"),
    path("ask/", ask.ask, name="ask"),
    path("calendar/<str:token>.ics", calendar.feed, name="calendar_feed"),
    path("search/", mail.search_page, name="search"),
    path("money/", money.money, name="money"),
    path("money/fetch/", money.fetch_month, name="fetch_month"),
    path("money/payments.csv", money.export, name="payments_csv"),
    path("setup/", setup.inbox, name="setup_inbox"),
    path("setup/model/", setup.model, name="setup_model"),
    path("setup/ollama/", setup.ollama_models, name="setup_ollama"),
    path("setup/you/", setup.reader, name="setup_reader"),
    path("status/", status.status, name="status"),
    path("previews/rule/<int:rule_id>/", previews.rule, name="preview_rule"),
    path("previews/skill/<int:skill_id>/", previews.skill, name="preview_skill"),
    path("previews/trial/<int:run_id>/", previews.trial, name="trial"),
    path("runs/<int:run_id>/briefing/", runs.past_briefing, name="past_briefing"),
    path("progress/<int:run_id>/", briefing.progress, name="progress"),
    path("triage/", briefing.triage_now, name="triage_now"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/<int:run_id>/", runs.run_page, name="run"),
    path("runs/<int:run_id>/events/", runs.events, name="run_events"),
    path("runs/<int:run_id>/resume/", runs.resume, name="resume"),
    path("runs/<int:run_id>/cancel/", runs.cancel, name="cancel"),
    path("runs/<int:run_id>/files/<path:name>", runs.artifact, name="artifact"),
    path("transcripts/<int:transcript_id>/", runs.transcript, name="transcript"),
    path("sign-in/", throttled(sign_in.SignInByLink.as_view()), name="sign_in"),
    path("login/", throttled(auth.LoginView.as_view(template_name="dashboard/login.html")), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
]
