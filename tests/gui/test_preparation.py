import subprocess
import sys

from core import RESOURCES

LAUNCH = """
import sys, threading
from pathlib import Path
from core.compiled.backend import store
from gui.app.application import Preferences, Window, create_application
from tests.gui.driving import settle

load, waits = store.load, []
def noting(kernel):
    waits.append(threading.current_thread() is threading.main_thread())
    return load(kernel)
store.load = noting

create_application()
window = Window(Preferences(Path(sys.argv[1])))
window.show()
window.start()
settle(window)
window.shut_down()
assert waits and not any(waits)
"""


def test_the_window_opens_without_its_thread_waiting_for_a_kernel(tmp_path):
    subprocess.run([sys.executable, "-c", LAUNCH, tmp_path], cwd=RESOURCES.parent, check=True)
