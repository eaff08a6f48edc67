"""Takes a resource through its life with Google's own HTTP client. krmgen's tests run this against `krmgen mock`.

http_client.py STYLE config   prints the resource.yaml of the kind that the mock must serve
http_client.py STYLE PORT     calls the mock on this loopback port

STYLE is `standard`, for an API that follows the AIPs, or `discovery`, for one with operations of its own and no masks.
"""

import sys
from typing import Any, NoReturn

import google.auth
import httplib2
from google.auth.credentials import AnonymousCredentials
from google_auth_httplib2 import AuthorizedHttp
from googleapiclient import discovery
from googleapiclient.errors import HttpError


def refuse_default_credentials(*_args: object, **_options: object) -> NoReturn:
    raise AssertionError("the client looked for default credentials")


def connect(api: str, url: str) -> Any:
    """Builds the client from the Discovery document that comes with the package."""
    google.auth.default = refuse_default_credentials
    http = AuthorizedHttp(AnonymousCredentials(), http=httplib2.Http(proxy_info=None))
    return discovery.build(api, "v1", http=http, static_discovery=True, client_options={"api_endpoint": url})


def expect(actual: object, wanted: object) -> None:
    if actual != wanted:
        raise AssertionError(f"got {actual!r}, not {wanted!r}")


def expect_absent(request: Any) -> None:
    try:
        request.execute()
    except HttpError as error:
        expect((error.status_code, error.reason.endswith("was not found")), (404, True))
    else:
        raise AssertionError("the resource outlived its delete")


def standard_life(url: str) -> None:
    locations = connect("redis", url).projects().locations()
    instances = locations.instances()
    parent = "projects/demo/locations/north"
    name = f"{parent}/instances/first"

    def finish(request: Any) -> None:
        operation = request.execute()
        expect(operation.get("done"), None)
        polled = locations.operations().get(name=operation["name"]).execute()
        expect((polled["done"], polled.get("error")), (True, None))

    finish(instances.create(parent=parent, instanceId="first", body={"tier": "BASIC", "memorySizeGb": 1}))
    expect(instances.get(name=name).execute()["state"], "READY")
    finish(instances.patch(name=name, updateMask="memorySizeGb", body={"memorySizeGb": 2}))
    listed = instances.list(parent=parent, pageSize=5).execute()["instances"]
    expect([(found["name"], found["tier"], found["memorySizeGb"]) for found in listed], [(name, "BASIC", 2)])
    finish(instances.delete(name=name))
    expect_absent(instances.get(name=name))


def discovery_life(url: str) -> None:
    client = connect("compute", f"{url}compute/v1/")
    firewalls = client.firewalls()

    def finish(request: Any) -> None:
        operation = request.execute()
        expect(operation["status"], "RUNNING")
        polled = client.globalOperations().get(project="demo", operation=operation["name"]).execute()
        expect((polled["status"], polled.get("error")), ("DONE", None))

    rule = {"name": "first", "allowed": [{"IPProtocol": "tcp"}], "targetTags": ["web"], "priority": 5}
    finish(firewalls.insert(project="demo", body=rule))
    expect(firewalls.get(project="demo", firewall="first").execute()["targetTags"], ["web"])
    finish(firewalls.patch(project="demo", firewall="first", body={"targetTags": []}))
    listed = firewalls.list(project="demo").execute()["items"]
    expect([(found["name"], found["priority"], found.get("targetTags")) for found in listed], [("first", 5, None)])
    finish(firewalls.delete(project="demo", firewall="first"))
    expect_absent(firewalls.get(project="demo", firewall="first"))


INSTANCE = """\
kind: Instance
message: google.cloud.redis.v1.Instance
"""

FIREWALL = """\
kind: Firewall
message: google.cloud.compute.v1.Firewall
identity: {id: client, fields: {name: id}}
methods: {create: {name: Insert}, update: {name: Patch}}
"""

STYLES = {"standard": (INSTANCE, standard_life), "discovery": (FIREWALL, discovery_life)}

if __name__ == "__main__":
    config, life = STYLES[sys.argv[1]]
    if sys.argv[2] == "config":
        print(config, end="")
    else:
        life(f"http://127.0.0.1:{int(sys.argv[2])}/")
