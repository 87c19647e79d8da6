"""The bundle draws through X11, which a Wayland desktop provides as XWayland."""

import os

if os.environ.get("QT_QPA_PLATFORM", "wayland").startswith("wayland"):
    os.environ["QT_QPA_PLATFORM"] = "xcb"
