"""Keeps Python on loopback. conftest.py installs it in the tests and in every process they start.

Each refusal is also logged, so that a test fails even if the code under it swallows the error.
"""

import ipaddress
import os
import socket
import sys

LOG = "LOOPBACK_GUARD_LOG"


def is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    if host in (None, "", "localhost", socket.gethostname()):
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback or address.is_unspecified


def guard(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host, sends = arguments[0], True
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        # Libraries "connect" a datagram socket, which sends nothing, to learn their own address.
        host = arguments[1][0]
        sends = event == "socket.sendto" or arguments[0].type != socket.SOCK_DGRAM
    else:
        return
    if not is_local(host):
        if sends and LOG in os.environ:
            with open(os.environ[LOG], "a") as log:
                print(event, host, file=log)
        raise OSError(f"Tests stay on loopback, and {host} is not.")


sys.addaudithook(guard)
