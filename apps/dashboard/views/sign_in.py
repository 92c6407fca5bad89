"""Serves the two sign-in views: by link and by password."""

from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.decorators import method_decorator
from sesame.utils import get_user
from sesame.views import LoginView

from apps.dashboard import throttle


@method_decorator(login_not_required, name="dispatch")
class SignInByLink(LoginView):
    """Signs the reader in from a sign-in link.

    A link cannot be guessed, so a good one works however many old ones were tried before it.
    """

    def get(self, request: HttpRequest) -> HttpResponse:
        # Signing in again would renew the CSRF token, and so break the forms of every open tab.
        if request.user.is_authenticated and get_user(request, update_last_login=False) == request.user:
            return redirect(self.get_success_url())
        self.is_paused = throttle.is_paused(request)
        response: HttpResponse = super().get(request)
        return response

    def login_failed(self) -> HttpResponse:
        if self.request.user.is_authenticated:
            return redirect("briefing")
        status = 429 if self.is_paused else 403
        return render(self.request, "dashboard/login.html", {"link_failed": True}, status=status)


class SignInByPassword(auth.LoginView):
    template_name = "dashboard/login.html"

    def get_success_url(self) -> str:
        """Returns the page to open after signing in.

        An editor sees no mail, so they start in the settings.
        """
        wanted, user = super().get_success_url(), self.request.user
        is_editor = user.is_staff and not user.has_perm("mail.view_message")
        return reverse("admin:index") if is_editor and wanted == reverse("briefing") else wanted
