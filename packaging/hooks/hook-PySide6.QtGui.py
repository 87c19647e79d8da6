"""Takes only the plugins that Ladera uses. The others would bring GTK, QML and more with them."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

PLUGINS = {
    *("qxcb", "qwindows", "qcocoa", "qoffscreen", "qjpeg", "qico"),
    # Accents typed with dead keys, and the desktop's own file dialogs.
    *("composeplatforminputcontextplugin", "ibusplatforminputcontextplugin", "qxdgdesktopportal"),
}

hiddenimports, _binaries, datas = add_qt6_dependencies(__file__)
binaries = [entry for entry in _binaries if Path(entry[0]).stem.removeprefix("lib") in PLUGINS]
