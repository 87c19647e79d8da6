"""Under Wine, Qt aborts when it asks for the desktop's colours. On Windows this does nothing."""

import ctypes

if hasattr(ctypes.windll.ntdll, "wine_get_version"):
    from PySide6.QtGui import QGuiApplication

    QGuiApplication.setDesktopSettingsAware(False)
