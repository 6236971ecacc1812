"""From a source address to a folder, by way of the lock, the cache and the network."""

import logging
import posixpath
import time
from dataclasses import dataclass, replace

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache
from policy_gate.errors import GateError, InputError
from policy_gate.limits import clock_stopped
from policy_gate.model.pin import FetchedModule, Lock, Pin, PinKey, Standing
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.versions import admits
from policy_gate.modules import downloads, registry
from policy_gate.modules.access import Access, UnavailableError
from policy_gate.modules.addresses import Address, GitAddress, PrivateAddress, RegistryAddress, parse_source
from policy_gate.modules.package import Package, PackageTree, Release
from policy_gate.terraform.loading.files import Folder
from policy_gate.terraform.problems import ModuleError

log = logging.getLogger(__name__)

CONFIRM_SECONDS = 20

_CACHE_KIND = "modules-1"  # the number is the version of `Package.to_bytes`
_ACCEPT = "If you expect that, run `policy-gate check --update-modules`, and commit the lock file."
_PIN = "Run `policy-gate check --update-modules` where the module can be fetched, and commit the lock file."


@dataclass(frozen=True)
class PinnedPackage:
    pin: Pin
    package: Package
    notes: tuple[GateError, ...] = ()


class Fetcher:
    """Asks about each address once, however many stacks call it."""

    def __init__(self, settings: Settings, environment: Environment, cache: Cache) -> None:
        self.settings, self._environment, self._cache = settings, environment, cache
        self._known: dict[tuple[Address, Pin | None, Standing], PinnedPackage | GateError] = {}
        self._silent: set[str] = set()

    def for_stack(self, lock: Lock) -> "StackFetcher":
        return StackFetcher(self, lock)

    def fetch(self, address: Address, lock: Lock, seconds: float) -> PinnedPackage:
        settings = self.settings
        access = Access(
            settings.modules.allow_hosts, self._environment, settings.limits, time.monotonic() + seconds
        )
        if isinstance(address, PrivateAddress):
            from policy_gate.modules.private import allowing_rfs

            access = allowing_rfs(access, address, settings)
        access.require_allowed(address.url)
        pin, standing = lock.find(_key(address))
        if pin is None or standing == "stale":
            if standing != "stale" and settings.modules.require_pins:
                raise InputError("The lock file has no pin for it, and require_pins is set", _PIN)
            pin, standing = None, "stale"
        question = (address, pin, standing)
        if question not in self._known:
            try:
                found = (
                    self._pinned(address, pin, standing, access) if pin else self._new(address, lock, access)
                )
            except GateError as error:
                self._known[question] = error.with_traceback(None)
            else:
                self._make_room(found.package)
                self._known[question] = self._known[address, found.pin, "accepted"] = found
        answer = self._known[question]
        if isinstance(answer, GateError):
            raise answer.replaced()
        return answer

    def _make_room(self, package: Package) -> None:
        held = {
            id(each): each.package.size for each in self._known.values() if isinstance(each, PinnedPackage)
        }
        if sum(held.values()) + package.size > self.settings.limits.unpacked_bytes:
            self._known.clear()

    def _new(self, address: Address, lock: Lock, access: Access) -> PinnedPackage:
        """A module that has no pin, or whose pin is to be replaced."""
        release = self._release(address, access)
        pin, notes = _pin_of(address, release), list[GateError]()
        with self._cache.filling(_CACHE_KIND, _cache_key(pin)):
            package = self._cached(pin) or release.download()
            try:
                in_force = lock.record(pin)
            except OSError as error:
                in_force = None
                notes.append(
                    InputError(f"{pin.source} is not pinned. Cannot write the lock file: {error.strerror}")
                )
            if in_force == pin:  # a service's callers must not be able to fill the cache
                self._cache.put(_CACHE_KIND, _cache_key(pin), package.to_bytes())
            elif in_force:  # another process pinned it a moment ago
                raise _changed(in_force, pin)
        return PinnedPackage(pin, package, tuple(notes))

    def _pinned(self, address: Address, pin: Pin, standing: Standing, access: Access) -> PinnedPackage:
        if isinstance(address, RegistryAddress) and not admits(address.constraint, pin.version or ""):
            raise InputError(f"The lock file pins {pin.revision}, which the call does not allow", _ACCEPT)
        cached = self._cached(pin)
        if cached and (standing == "past" or self.settings.modules.offline):
            return PinnedPackage(pin, cached)
        try:
            if cached and standing == "accepted":
                release = self._confirmation(address, pin, access)
            else:
                version = None if standing == "proposed" else pin.version
                release = self._release(address, access, version, pin.commit if standing == "past" else None)
        except UnavailableError as error:
            if not (cached and standing == "accepted"):
                raise
            message = f"{pin.source} was checked as cached, at {pin.revision}, and may have changed since"
            return PinnedPackage(pin, cached, (InputError(message, f"{error.message}."),))
        if (found := _pin_of(address, release)) != pin:
            raise _changed(pin, found)
        notes = []
        if release.newer:
            message = (
                f"{pin.source} was checked at {pin.version}, but a fresh init would take {release.newer}"
            )
            notes.append(InputError(message, "Give the call an exact version, or use --update-modules."))
        return PinnedPackage(pin, cached or self._download(pin, release), tuple(notes))

    def _confirmation(self, address: Address, pin: Pin, access: Access) -> Release:
        """Ask about a module that is cached anyway. A network that swallows requests is waited for once."""
        server, started = address.url.server, time.monotonic()
        deadline = started if server in self._silent else min(access.deadline, started + CONFIRM_SECONDS)
        try:
            return self._release(address, replace(access, deadline=deadline, is_optional=True), pin.version)
        except UnavailableError:
            if time.monotonic() - started > CONFIRM_SECONDS / 5:
                self._silent.add(server)
            raise

    def _release(
        self, address: Address, access: Access, version: str | None = None, commit: str | None = None
    ) -> Release:
        """Each kind of source answers here."""
        if self.settings.modules.offline:
            hint = "Check once without `offline`, to pin it and fill the cache."
            raise InputError("It is not both pinned and cached, and offline is set under [modules]", hint)
        log.info("Asking about the module %s", address.name)
        if isinstance(address, RegistryAddress):
            return registry.release_at(address, access, version, commit)
        if isinstance(address, PrivateAddress):
            from policy_gate.modules import private

            return private.release_at(address, access, self.settings)
        return downloads.release_at(address, access, commit)

    def _download(self, pin: Pin, release: Release) -> Package:
        with self._cache.filling(_CACHE_KIND, _cache_key(pin)):
            package = self._cached(pin)
            if package is None:
                package = release.download()
                self._cache.put(_CACHE_KIND, _cache_key(pin), package.to_bytes())
        return package

    def _cached(self, pin: Pin) -> Package | None:
        data = self._cache.get(_CACHE_KIND, _cache_key(pin))
        return Package.from_bytes(data) if data else None


class StackFetcher:
    """The remote modules of one stack, within its limits. It is a `RemoteModules`."""

    def __init__(self, fetcher: Fetcher, lock: Lock) -> None:
        self._fetcher, self._lock, self._limits = fetcher, lock, fetcher.settings.limits
        self._seconds, self._bytes = self._limits.fetch_seconds, 0
        self._packages: dict[Pin, tuple[Snapshot, PackageTree]] = {}
        self.fetched: list[FetchedModule] = []
        self.notes: list[GateError] = []

    def folder(self, source: str, version: str | None) -> Folder:
        address, subfolder = parse_source(source, version, self._fetcher.settings.modules.registry)
        started = time.monotonic()
        try:
            with clock_stopped():
                fetched = self._fetcher.fetch(address, self._lock, self._seconds)
        finally:
            self._seconds -= time.monotonic() - started
        pin = fetched.pin
        if pin not in self._packages:
            self._bytes += fetched.package.size
            self._limits.check("unpacked_bytes", self._bytes, "The size of a stack's remote modules")
            name = _shown_name(address, pin)
            self.fetched.append(FetchedModule(**dict(pin), path=name))
            tree = PackageTree(fetched.package, name)
            self._packages[pin] = Snapshot(name, "directory", tree, shown_under=name), tree
            self.notes += fetched.notes
        snapshot, tree = self._packages[pin]
        return Folder(snapshot, tree.folder_matching(posixpath.join(pin.folder, subfolder.lstrip("/"))))


def _key(address: Address) -> PinKey:
    return address.name, address.constraint if isinstance(address, RegistryAddress) else None


def _pin_of(address: Address, release: Release) -> Pin:
    source, constraint = _key(address)
    return Pin(
        source=source,
        constraint=constraint,
        version=release.version,
        commit=release.commit,
        sha256=release.sha256,
        folder=release.folder,
    )


def _cache_key(pin: Pin) -> str:
    """With the source, so that no pin can reach the cached files of another."""
    return pin.model_dump_json(exclude={"constraint"})


def _changed(pinned: Pin, found: Pin) -> ModuleError:
    """No `InputError`, which `allow_missing` would excuse."""
    change = f"the lock file pins {pinned.revision}, but the source now has {found.revision}"
    return ModuleError(f"The module {pinned.source} has changed: {change}", hint=_ACCEPT)


def _shown_name(address: Address, pin: Pin) -> str:
    """Such as `github.com/acme/modules@v1.2.0`."""
    place = posixpath.normpath(f"{address.url.server}/{address.url.path.strip('/').removesuffix('.git')}")
    ref = address.ref if isinstance(address, GitAddress) else None
    return f"{place}@{pin.version or ref or str(pin.commit or pin.sha256)[:12]}"
