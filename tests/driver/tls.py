"""Certificates for the tests of TLS."""

from tests.support.server import run_ashlar


def make_authority(folder, host):
    """Returns the arguments for a server with a certificate for `host`, and the CA file for its clients."""
    assert run_ashlar("tls-init", host, "--dir", folder).returncode == 0
    return ["--tls-cert", folder / "ashlar-cert.pem", "--tls-key", folder / "ashlar-key.pem"], folder / "ashlar-ca.pem"
