"""gzip with the choices of Go's compressor (1.7 to 1.26), since zlib picks other matches and codes."""

import struct
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from policy_gate.limits import check_deadline

LONGEST_INPUT = 65_535  # up to here, Go never slides its buffer, and any block can be stored

_HEADER = bytes.fromhex("1f8b08000000000000ff")
_WINDOW, _SHORTEST, _LONGEST = 32_768, 4, 258
_LAZY, _NICE, _CHAIN, _BLOCK_TOKENS = 16, 128, 128, 16_384
_FIXED_LITERALS = dict(enumerate([8] * 144 + [9] * 112 + [7] * 24 + [8] * 8))
_FIXED_DISTANCES = dict.fromkeys(range(30), 5)
_LENGTH_CODE_ORDER = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)


class _Symbol(NamedTuple):
    number: int
    extra: str = ""  # bits, in the order that they are written


class _Token(NamedTuple):
    start: int
    length: int = 1
    distance: int = 0  # 0 for a literal


def gzip_like_go(data: bytes) -> bytes:
    bits = ""
    tokens = _tokens(data)
    while block := list(islice(tokens, _BLOCK_TOKENS)):
        bits += _block(data, block, len(bits))
    # Terraform flushes and then closes, and each adds an empty block.
    bits += _stored(b"", len(bits)) + _stored(b"", 0, is_last=True)
    packed = int(bits[::-1], 2).to_bytes(len(bits) // 8, "little")
    return _HEADER + packed + struct.pack("<II", zlib.crc32(data), len(data))


def _tokens(data: bytes) -> Iterator[_Token]:
    """A match is taken unless the next position has a longer one."""
    latest: dict[int, int] = {}
    earlier = [-1] * len(data)
    for start in range(len(data) - _SHORTEST + 1):
        bucket = int.from_bytes(data[start : start + _SHORTEST]) * 0x1E35A7BD % 2**32 >> 15
        earlier[start], latest[bucket] = latest.get(bucket, -1), start
    position = 0
    while position < len(data):
        token = _longest_match(data, earlier, position)
        while token.distance and token.length < _LAZY:
            later = _longest_match(data, earlier, token.start + 1)
            if later.length <= token.length:
                break
            yield _Token(token.start)
            token = later
        yield token
        position = token.start + token.length


def _longest_match(data: bytes, earlier: list[int], start: int) -> _Token:
    check_deadline()
    best = _Token(start)
    most = min(_LONGEST, len(data) - start)
    candidate = start
    for _ in range(_CHAIN):
        candidate = earlier[candidate]
        if candidate < max(start - _WINDOW, 0) or best.length >= min(_NICE, most):
            break
        length = max(best.length + 1, _SHORTEST + (start - candidate > 4096))
        if length <= most and data.startswith(data[start : start + length], candidate):
            while length < most and data[candidate + length] == data[start + length]:
                length += 1
            best = _Token(start, length, start - candidate)
    return best


def _bits(number: int, width: int) -> str:
    return f"{number:0{width}b}"[::-1] if width else ""


def _ranged(number: int, exact_bits: int, first: int) -> _Symbol:
    """Lengths and distances: a symbol for the leading bits, then the others as they are."""
    spare = max(number.bit_length() - exact_bits - 1, 0)
    return _Symbol(first + (spare << exact_bits) + (number >> spare), _bits(number % 2**spare, spare))


def _stored(data: bytes, offset: int, is_last: bool = False) -> str:
    body = struct.pack("<HH", len(data), len(data) ^ 0xFFFF) + data
    return _bits(is_last, 3) + "0" * (-(offset + 3) % 8) + "".join(_bits(byte, 8) for byte in body)


def _block(data: bytes, tokens: list[_Token], offset: int) -> str:
    """The shortest of the three forms of a block."""
    pairs = [*(_symbols(data, token) for token in tokens), (_Symbol(256), None)]
    distances = [distance for _, distance in pairs if distance]
    literal_lengths = _code_lengths((literal for literal, _ in pairs), 15)
    distance_lengths = _code_lengths(distances or [_Symbol(0)], 15)
    fixed = "010" + _coded(pairs, _FIXED_LITERALS, _FIXED_DISTANCES)
    dynamic = "001" + _tables(literal_lengths, distance_lengths)
    dynamic += _coded(pairs, literal_lengths, distance_lengths)
    # Without distances, Go still counts the cost of one.
    fixed_size, dynamic_size = len(fixed) + 5 * (not distances), len(dynamic) + (not distances)
    raw = data[tokens[0].start : tokens[-1].start + tokens[-1].length]
    if (len(raw) + 5) * 8 < min(fixed_size, dynamic_size):
        return _stored(raw, offset)
    return dynamic if dynamic_size < fixed_size else fixed


def _symbols(data: bytes, token: _Token) -> tuple[_Symbol, _Symbol | None]:
    if not token.distance:
        return _Symbol(data[token.start]), None
    length = _Symbol(285) if token.length == _LONGEST else _ranged(token.length - 3, 2, 257)
    return length, _ranged(token.distance - 1, 1, 0)


def _coded(
    pairs: Iterable[tuple[_Symbol, _Symbol | None]], first: dict[int, int], second: dict[int, int]
) -> str:
    codes = _codes(first), _codes(second)
    return "".join(
        table[symbol.number] + symbol.extra
        for pair in pairs
        for symbol, table in zip(pair, codes, strict=True)
        if symbol
    )


def _codes(lengths: dict[int, int]) -> dict[int, str]:
    """The canonical Huffman code with these lengths."""
    codes = {}
    code = width = 0
    for length, symbol in sorted((length, symbol) for symbol, length in lengths.items()):
        code <<= length - width
        codes[symbol] = f"{code:0{length}b}"
        code, width = code + 1, length
    return codes


def _code_lengths(symbols: Iterable[_Symbol], longest: int) -> dict[int, int]:
    """By package-merge. In a tie, a package comes before a symbol."""
    counts = Counter(symbol.number for symbol in symbols)
    if len(counts) <= 2:
        return dict.fromkeys(counts, 1)
    leaves = sorted((count, [number]) for number, count in counts.items())
    level = leaves
    for _ in range(min(longest, len(leaves) - 1) - 1):
        packages = [(a[0] + b[0], a[1] + b[1]) for a, b in zip(level[::2], level[1::2], strict=False)]
        level = sorted(packages + leaves, key=lambda item: item[0])
    return Counter(number for _, numbers in level[: 2 * len(leaves) - 2] for number in numbers)


def _tables(literals: dict[int, int], distances: dict[int, int]) -> str:
    lengths = [table.get(number, 0) for table in (literals, distances) for number in range(max(table) + 1)]
    runs = [symbol for length, run in groupby(lengths) for symbol in _run(length, len(list(run)))]
    run_lengths = _code_lengths(runs, 7)
    listed = max(4, *(_LENGTH_CODE_ORDER.index(number) + 1 for number in run_lengths))
    sizes = _bits(max(literals) - 256, 5) + _bits(max(distances), 5) + _bits(listed - 4, 4)
    table = "".join(_bits(run_lengths.get(number, 0), 3) for number in _LENGTH_CODE_ORDER[:listed])
    return sizes + table + _coded(((symbol, None) for symbol in runs), run_lengths, {})


def _run(length: int, count: int) -> Iterator[_Symbol]:
    if length:
        yield _Symbol(length)
        count -= 1
    for number, fewest, width in ((16, 3, 2),) if length else ((18, 11, 7), (17, 3, 3)):
        while count >= fewest:
            taken = min(count, fewest + 2**width - 1)
            yield _Symbol(number, _bits(taken - fewest, width))
            count -= taken
    yield from [_Symbol(length)] * count
