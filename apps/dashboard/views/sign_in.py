from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.decorators import method_decorator
from sesame.views import LoginView


@method_decorator(login_not_required, name="dispatch")
class SignInByLink(LoginView):
    def login_failed(self) -> HttpResponse:
        if self.request.user.is_authenticated:
            return redirect("briefing")
        return render(self.request, "dashboard/login.html", {"link_failed": True}, status=403)
