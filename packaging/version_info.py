"""What Windows shows under an executable's Properties, Details."""

from PyInstaller.utils.win32 import versioninfo as info

from core import VERSION

_US_ENGLISH, _UNICODE = 0x0409, 0x04B0


def version_info(name: str, description: str) -> info.VSVersionInfo:
    numbers = (*map(int, VERSION.split(".")[:3]), 0)
    fields = {
        "ProductName": "Ladera",
        "ProductVersion": VERSION,
        "FileDescription": description,
        "FileVersion": VERSION,
        "InternalName": name,
        "OriginalFilename": f"{name}.exe",
    }
    strings = [info.StringStruct(key, value) for key, value in fields.items()]
    return info.VSVersionInfo(
        info.FixedFileInfo(filevers=numbers, prodvers=numbers),
        [
            info.StringFileInfo([info.StringTable(f"{_US_ENGLISH:04X}{_UNICODE:04X}", strings)]),
            info.VarFileInfo([info.VarStruct("Translation", [_US_ENGLISH, _UNICODE])]),
        ],
    )
