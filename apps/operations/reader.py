from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse
from sesame.utils import get_query_string


def sign_in_link(address: str) -> str:
    """Good for an hour. The reader's account is made on first use, and has no password until they set one."""
    reader = User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first()
    reader = reader or User.objects.create_superuser("reader")
    return f"{settings.PUBLIC_URL or address.rstrip('/')}{reverse('sign_in')}{get_query_string(reader)}"
