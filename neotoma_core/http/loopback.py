"""The address at which Neotoma's servers listen, and the check that a request is meant for it."""

import re

from starlette.datastructures import Headers

ADDRESS = "127.0.0.1"

# Any port will do: a tunnel may show the server under another one, and the Origin must still match it.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost)(?::[0-9]{1,5})?")


def is_same_origin(headers: Headers) -> bool:
    """Tell whether a request names this computer as its Host, and comes from no other site's page."""
    hosts = [host.lower() for host in headers.getlist("host")]
    if len(hosts) != 1 or not _LOOPBACK.fullmatch(hosts[0]):
        return False
    return all(origin.lower() == f"http://{hosts[0]}" for origin in headers.getlist("origin"))
