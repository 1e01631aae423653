"""A broker's listeners with TLS and SASL, and what a client needs for each."""

from confluent_kafka.admin import (
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from testbed.waiting import TIMEOUT_SECONDS

PROTOCOLS = ("SSL", "SASL_PLAINTEXT", "SASL_SSL")
USER = "reader"
PASSWORD = "hunter2=s3cret"
SCRAM = {
    "SCRAM-SHA-256": ScramMechanism.SCRAM_SHA_256,
    "SCRAM-SHA-512": ScramMechanism.SCRAM_SHA_512,
}
SCRAM_ITERATIONS = 4096
LOGINS = {
    "PLAIN": f'plain.PlainLoginModule required user_{USER}="{PASSWORD}"',
    **dict.fromkeys(SCRAM, "scram.ScramLoginModule required"),
}


def broker_settings(certificates):
    """The listener SSL asks for the client's certificate."""

    def pem(name):
        return (certificates / name).read_text().replace("\n", " ")

    settings = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.key": pem("server.key"),
        "ssl.keystore.certificate.chain": pem("server"),
        "ssl.truststore.type": "PEM",
        "ssl.truststore.certificates": pem("ours"),
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": ",".join(LOGINS),
    }
    for listener in ("sasl_plaintext", "sasl_ssl"):
        for mechanism, login in LOGINS.items():
            name = f"listener.name.{listener}.{mechanism.lower()}.sasl.jaas.config"
            settings[name] = f"org.apache.kafka.common.security.{login};"
    return settings


def add_scram_user(client):
    for mechanism in SCRAM.values():
        kind = ScramCredentialInfo(mechanism, SCRAM_ITERATIONS)
        change = UserScramCredentialUpsertion(USER, kind, PASSWORD.encode())
        client.admin.alter_user_scram_credentials([change])[USER].result(TIMEOUT_SECONDS)


def client_settings(certificates, protocol, mechanism=None):
    settings = {"security.protocol": protocol}
    if protocol.endswith("SSL"):
        settings["ssl.ca.location"] = certificates / "ours"
    if mechanism:
        settings |= {"sasl.mechanism": mechanism, "sasl.username": USER, "sasl.password": PASSWORD}
    elif protocol == "SSL":
        settings["ssl.certificate.location"] = certificates / "client"
        settings["ssl.key.location"] = certificates / "client.key"
    return settings
