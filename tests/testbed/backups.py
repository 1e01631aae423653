"""A source that is restored from a copy of its disk."""

import shutil
import subprocess


def back_up(mirror):
    """Copy the server's disk, slots and all. Return a function that puts the copy back."""
    server = mirror.database.server
    backup = server.folder / "backup"

    def while_stopped(action):
        mirror.database.disconnect()
        server.stop()
        action()
        server.start()

    def put_back():
        shutil.rmtree(server.data_dir)
        backup.rename(server.data_dir)

    # Unlike shutil, cp keeps the files' owner.
    while_stopped(lambda: subprocess.run(["cp", "-a", server.data_dir, backup], check=True))
    return lambda: while_stopped(put_back)
