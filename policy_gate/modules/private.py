"""RFS's private modules. The keys go to the region's RFS, and never to a host that a template names."""

import hashlib
from dataclasses import replace
from urllib.parse import urlsplit

from policy_gate.config.settings import PUBLIC_HOSTS, Settings
from policy_gate.errors import RfsError, UsageError
from policy_gate.modules.access import Access, UnavailableError
from policy_gate.modules.addresses import PrivateAddress
from policy_gate.modules.downloads import unpack
from policy_gate.modules.package import Package, Release
from policy_gate.rfs.account import find_account, rfs_endpoint
from policy_gate.rfs.connection import Connection
from policy_gate.rfs.private_modules import download_module
from policy_gate.rfs.stored import read_by_rfs


def allowing_rfs(access: Access, address: PrivateAddress, settings: Settings) -> Access:
    """RFS is among the default hosts. A list of one's own names it, or the endpoint that stands for it."""
    hosts = settings.modules.allow_hosts
    stand_in = (
        settings.rfs_endpoint and urlsplit(rfs_endpoint(settings.rfs_endpoint, address.region)).hostname
    )
    is_allowed = hosts == PUBLIC_HOSTS or stand_in in {host.lower().strip("[]") for host in hosts}
    return replace(access, hosts=(*hosts, address.url.host)) if is_allowed else access


def release_at(address: PrivateAddress, access: Access, settings: Settings) -> Release:
    """A version can be deleted and made again, so only its content says what it is."""
    access.seconds_left()
    try:
        account = find_account(settings, access.environment, address.region, "Reading a private module")
        # A connection of its own: the SDK's threads would not survive a fork.
        connection = Connection(account, deadline=access.deadline, repeats=not access.is_optional)
        content = download_module(connection, access.limits, address.name, address.module, address.version)
    except (RfsError, UsageError) as error:
        raise UnavailableError(error.message, error.hint) from None

    def package() -> Package:
        return Package(read_by_rfs(unpack(content, "zip", address.module, access.limits).files))

    return Release(package, sha256=hashlib.sha256(content).hexdigest(), version=address.version)
