import time


def eventually(holds):
    """Whether another process gets there. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + 60
    while not (found := holds()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return found
