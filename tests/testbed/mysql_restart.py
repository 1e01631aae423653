"""Restarts the private server of a MysqlMirror, perhaps with other settings."""


def restart(mirror, settings=(), while_stopped=lambda: None):
    mirror.server.stop()
    mirror.server.settings |= dict(settings)
    while_stopped()
    mirror.server.start()
    mirror.database.move_to(mirror.server)
