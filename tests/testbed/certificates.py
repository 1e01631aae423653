"""Certificates for loopback, each a file NAME with its key in NAME.key."""

import subprocess

from tools.postgres_server import HOST


def make_certificates(folder):
    """The authorities "ours" and "theirs", and "server" and "client", which ours has signed."""

    def make(name, *more):
        command = ["openssl", "req", "-x509", "-newkey", "ec", "-nodes", "-subj", f"/CN={name}"]
        command += ["-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", f"{name}.key"]
        subprocess.run([*command, "-out", name, *more], cwd=folder, check=True, capture_output=True)

    signed = "-CA", "ours", "-CAkey", "ours.key"
    make("ours")
    make("theirs")
    make("server", *signed, "-addext", f"subjectAltName=IP:{HOST}")
    make("client", *signed)
    return folder
