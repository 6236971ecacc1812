"""Address arithmetic. As in Terraform, octets may have leading zeros, which are not octal."""

import re
from ipaddress import IPv4Address, IPv6Address
from typing import NamedTuple

from policy_gate.diagnostics import TemplateError
from policy_gate.terraform.functions.shapes import STRINGS
from policy_gate.values.function import DECIMAL, INTEGER, TEXT, NoExactAnswerError, function
from policy_gate.values.types import BOOL, STRING
from policy_gate.values.value import ListValue, Number, Value

_PREFIX = re.compile(r"([0-9a-fA-F:.]+)/0*([0-9]{1,3})")
_LEADING_ZEROS = re.compile(r"(?<![0-9a-fA-F])0+(?=[0-9a-fA-F])")


class _Network(NamedTuple):
    first: int
    length: int
    bits: int

    @property
    def size(self) -> int:
        return 1 << (self.bits - self.length)

    def address(self, offset: int) -> str:
        number = self.first + offset
        if self.bits == 32:
            return str(IPv4Address(number))
        return str(_unmapped(IPv6Address(number)))

    def __str__(self) -> str:
        return f"{self.address(0)}/{self.length}"


def _unmapped(address: IPv6Address) -> IPv6Address:
    if address.ipv4_mapped is not None:  # Go takes these now for one family, now for the other
        raise NoExactAnswerError
    return address


def _network(text: str) -> _Network:
    found = _PREFIX.fullmatch(text)
    try:
        if found is None:
            raise ValueError
        written = _LEADING_ZEROS.sub("", found[1])
        address = _unmapped(IPv6Address(written)) if ":" in written else IPv4Address(written)
        spare = address.max_prefixlen - int(found[2])
        return _Network(int(address) >> spare << spare, int(found[2]), address.max_prefixlen)
    except ValueError:
        raise TemplateError("The address is not in CIDR notation, such as 10.0.0.0/16") from None


def _whole(number: Number) -> int:
    if not isinstance(number, int):
        raise TemplateError("The number must be whole")
    return number


def _extended(network: _Network, new_bits: int) -> _Network:
    if network.length + new_bits > network.bits:
        raise TemplateError(f"The prefix would be longer than the {network.bits} bits of an address")
    return network._replace(length=network.length + new_bits)


@function(TEXT, DECIMAL, returns=STRING)
def cidrhost(prefix: str, host: Number) -> str:
    network = _network(prefix)
    if not -network.size <= _whole(host) < network.size:
        raise TemplateError("The prefix has no room for a host of that number")
    return network.address(_whole(host) % network.size)


@function(TEXT, returns=STRING)
def cidrnetmask(prefix: str) -> str:
    network = _network(prefix)
    if network.bits != 32:
        raise TemplateError("Only an IPv4 prefix has a netmask")
    return str(IPv4Address(2**32 - network.size))


@function(TEXT, INTEGER, DECIMAL, returns=STRING)
def cidrsubnet(prefix: str, new_bits: int, number: Number) -> str:
    subnet = _extended(_network(prefix), new_bits)
    if new_bits < 0 or number < 0:  # Terraform does not check these, and gives an accident of its arithmetic
        raise NoExactAnswerError
    if _whole(number) >= 1 << new_bits:
        raise TemplateError("The new bits have no room for a subnet of that number")
    return str(subnet._replace(first=subnet.first + _whole(number) * subnet.size))


@function(TEXT, rest=INTEGER, returns=STRINGS)
def cidrsubnets(prefix: str, *extensions: int) -> Value:
    network = _network(prefix)
    subnets: list[str] = []
    free = network.first
    for new_bits in extensions:
        if not 1 <= new_bits <= 32:
            raise TemplateError("Each prefix must be extended by 1 to 32 bits")
        subnet = _extended(network, new_bits)
        first = -(-free // subnet.size) * subnet.size
        free = first + subnet.size
        # Terraform takes a subnet at address zero for one that has wrapped around.
        if not first or free > network.first + network.size:
            raise TemplateError(f"There is no room left for subnet {len(subnets) + 1}")
        subnets.append(str(subnet._replace(first=first)))
    return ListValue(subnets, STRING)


@function(TEXT, TEXT, returns=BOOL, not_null=False)
def cidrcontains(prefix: str, candidate: str) -> bool:
    outer = _network(prefix)
    inner = _network(candidate if "/" in candidate else f"{candidate}/{128 if ':' in candidate else 32}")
    if inner.bits != outer.bits:
        raise TemplateError("One address is IPv4 and the other IPv6")
    return outer.first <= inner.first and inner.first + inner.size <= outer.first + outer.size
