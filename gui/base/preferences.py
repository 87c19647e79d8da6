"""The few choices that belong to the user rather than to a lab."""

import hashlib
import os
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLibraryInfo, QLocale, QSettings, QStandardPaths, QTranslator
from PySide6.QtWidgets import QApplication

from core.base import files, i18n, notation
from core.tables.csvfile import Dialect


class Preferences:
    def __init__(self, state_folder: Path | None = None) -> None:
        # It also holds the error log, and unsaved work.
        self.state_folder = state_folder or files.state_folder()
        path = str(self.state_folder / "preferences.ini")
        self._settings = QSettings(path, QSettings.Format.IniFormat)
        self._qt_translator = QTranslator()
        # While a student's lab or a master is open, a folder is remembered only until closing.
        self.is_personal = False
        self._personal_folder: Path | None = None

    @property
    def language(self) -> str:
        """Empty to follow the system."""
        return str(self._settings.value("language", ""))

    @language.setter
    def language(self, code: str) -> None:
        self._settings.setValue("language", code)

    def apply_language(self) -> None:
        i18n.set_language(self.language or next(iter(QLocale.system().uiLanguages()), "en"))
        # Qt's own buttons and file dialogs.
        QApplication.removeTranslator(self._qt_translator)
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if self._qt_translator.load(f"qtbase_{i18n.language()}", folder):
            QApplication.installTranslator(self._qt_translator)

    @property
    def spreadsheet_csv(self) -> bool:
        return bool(self._settings.value("spreadsheet_csv", False, bool))

    @spreadsheet_csv.setter
    def spreadsheet_csv(self, chosen: bool) -> None:
        self._settings.setValue("spreadsheet_csv", chosen)

    @property
    def dialect(self) -> Dialect:
        if not self.spreadsheet_csv:
            return Dialect()
        return Dialect.spreadsheet(QLocale().decimalPoint(), i18n.list_separator())

    @property
    def zoom(self) -> float:
        return notation.parse_number(str(self._settings.value("zoom", ""))) or 1.0

    @zoom.setter
    def zoom(self, zoom: float) -> None:
        self._settings.setValue("zoom", str(zoom))

    @property
    def picture(self) -> dict[str, Any]:
        """What was last chosen beside an export's preview."""
        kept = self._settings.value("picture", {})
        return kept if isinstance(kept, dict) else {}

    @picture.setter
    def picture(self, choices: dict[str, Any]) -> None:
        self._settings.setValue("picture", choices)

    @property
    def documents(self) -> Path:
        kind = QStandardPaths.StandardLocation.DocumentsLocation
        return Path(QStandardPaths.writableLocation(kind))

    @property
    def folder(self) -> Path:
        """Where file dialogs open."""
        shared = Path(str(self._settings.value("folder", str(self.documents))))
        return self._personal_folder or shared

    @folder.setter
    def folder(self, folder: Path) -> None:
        self._personal_folder = folder if self.is_personal else None
        if not self.is_personal:
            self._settings.setValue("folder", str(folder))

    def recent(self, kind: str) -> list[Path]:
        """Newest first."""
        # Another window may have added to it.
        self._settings.sync()
        names = self._settings.value(f"recent/{kind}", [], list)
        return [Path(str(name)) for name in names if name] if isinstance(names, list) else []

    def set_recent(self, kind: str, paths: list[Path]) -> None:
        self._settings.setValue(f"recent/{kind}", list(map(str, paths)))
        self._settings.sync()

    def is_own(self, lab_file: Path, author: str) -> bool:
        return bool(self._settings.contains(_own_key(lab_file, author)))

    def note_own(self, lab_file: Path, author: str) -> None:
        self._settings.setValue(_own_key(lab_file, author), True)
        # The process may be about to end.
        self._settings.sync()


def _own_key(lab_file: Path, author: str) -> str:
    """A digest, so that the next user of this account learns no names."""
    place = os.path.normcase(os.path.realpath(lab_file))
    return f"own_labs/{hashlib.sha256(ascii((place, author)).encode()).hexdigest()[:16]}"
