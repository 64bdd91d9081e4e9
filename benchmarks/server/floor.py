"""The least that a keyed service can do: a bare DRF view that looks up a key and inserts two rows."""

from typing import Any

from django.urls import include, path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.database import writing
from accounts.models import ApiKey
from accounts.seals import digest
from benchmarks.server.models import FloorRow


class Floor(APIView):
    def post(self, request: Request) -> Response:
        secret = request.headers["Authorization"].removeprefix("Bearer ")
        key = ApiKey.objects.get(key_hash=digest(digest(secret)))
        body: Any = request.data
        with writing():
            for field in ("request_id", "task_summary"):
                FloorRow.objects.create(key=key.pk, text=body[field])
        return Response({"status": "ok"})


urlpatterns = [path("floor", Floor.as_view()), path("", include("agenttherapy.urls"))]
