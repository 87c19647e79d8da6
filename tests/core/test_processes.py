import subprocess
import sys

import pytest

from core import RESOURCES


@pytest.mark.skipif(sys.platform == "win32", reason="its pipes carry whole messages")
def test_a_pool_ends_though_a_worker_is_half_way_through_its_result():
    code = """
import time
from core.processes import end_pool, helper_pool
pool = helper_pool(1)
pool.submit(int).result()
pool.submit(time.sleep, 60)
# The length of a message, and the first of its bytes.
pool._result_queue._writer._send((1000).to_bytes(4) + b"x")
while pool._result_queue._reader.poll():
    time.sleep(0.01)
end_pool(pool)
"""
    subprocess.run([sys.executable, "-c", code], cwd=RESOURCES.parent, timeout=30, check=True)
