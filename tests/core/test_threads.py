import signal
import threading
import time

import pytest

from pyrclass.core.threads import THREADED_STEPS, stop_flag, thread_map


def test_ctrl_c_is_seen_even_if_waits_restart_after_a_signal():
    stop, gave_up = stop_flag(), []

    def task(item):
        time.sleep(0.2)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        deadline = time.monotonic() + 20
        while not stop[0] and time.monotonic() < deadline:
            time.sleep(0.01)
        gave_up.append(not stop[0])

    signal.siginterrupt(signal.SIGINT, False)
    try:
        with pytest.raises(KeyboardInterrupt):
            thread_map(task, [1], THREADED_STEPS, stop)
    finally:
        signal.siginterrupt(signal.SIGINT, True)
    assert stop[0] and True not in gave_up
