"""The switch that forbids every connection."""

import os


def is_offline() -> bool:
    return os.environ.get("IRBL_OFFLINE", "").lower() not in ("", "0", "false", "no")
