"""Implements the embedded Celery broker: kombu's filesystem transport, with atomic writes.

The stock transport lets a worker read a message before it is written, and the worker then exits.
"""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        path = Path(self.data_folder_out) / f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg"
        draft = path.with_suffix(".tmp")
        draft.write_text(dumps(payload))
        draft.replace(path)


class Transport(filesystem.Transport):
    Channel = Channel
