"""Takes a resource through its life with Google's own client. krmgen's tests run this against `krmgen mock`.

    client.py message   prints the message that the mock must serve
    client.py PORT      calls the mock on this loopback port
"""

import sys
from typing import NoReturn

import google.auth
import grpc
from google.api_core.exceptions import NotFound
from google.auth.credentials import AnonymousCredentials
from google.cloud import secretmanager_v1 as api
from google.cloud.secretmanager_v1.services.secret_manager_service.transports import SecretManagerServiceGrpcTransport

PARENT = "projects/demo"
NAME = f"{PARENT}/secrets/first"


def refuse_default_credentials(*_args: object, **_options: object) -> NoReturn:
    raise AssertionError("the client looked for default credentials")


def connect(port: int) -> api.SecretManagerServiceClient:
    google.auth.default = refuse_default_credentials
    channel = grpc.insecure_channel(f"127.0.0.1:{port}", options=[("grpc.enable_http_proxy", 0)])
    transport = SecretManagerServiceGrpcTransport(channel=channel, credentials=AnonymousCredentials())
    return api.SecretManagerServiceClient(transport=transport)


def expect(actual: object, wanted: object) -> None:
    if actual != wanted:
        raise AssertionError(f"got {actual!r}, not {wanted!r}")


def live_a_life(client: api.SecretManagerServiceClient) -> None:
    secret = {"replication": {"automatic": {}}, "labels": {"stage": "one"}, "annotations": {"kept": "yes"}}
    expect(client.create_secret(parent=PARENT, secret_id="first", secret=secret).name, NAME)
    expect(dict(client.get_secret(name=NAME).labels), {"stage": "one"})

    client.update_secret(secret={"name": NAME, "labels": {"stage": "two"}}, update_mask={"paths": ["labels"]})
    listed = [(found.name, dict(found.labels), dict(found.annotations)) for found in client.list_secrets(parent=PARENT)]
    expect(listed, [(NAME, {"stage": "two"}, {"kept": "yes"})])

    client.delete_secret(name=NAME)
    try:
        client.get_secret(name=NAME)
    except NotFound:
        return
    raise AssertionError("the resource outlived its delete")


if __name__ == "__main__":
    if sys.argv[1] == "message":
        print(api.Secret.pb().DESCRIPTOR.full_name)
    else:
        live_a_life(connect(int(sys.argv[1])))
