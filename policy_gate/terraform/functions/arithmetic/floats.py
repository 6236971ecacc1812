"""Logarithms and powers, rounded step by step as Go does on x86-64. The C library's last digit differs."""

import math
from fractions import Fraction

# The minimax polynomial of fdlibm's logarithm: its odd and its even coefficients, highest first.
_LOG_ODD = (
    1.479819860511658591e-01,
    1.818357216161805012e-01,
    2.857142874366239149e-01,
    6.666666666666735130e-01,
)
_LOG_EVEN = (1.531383769920937332e-01, 2.222219843214978396e-01, 3.999999999940941908e-01)


def divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = coefficient + x * total
    return total


def log(x: float) -> float:
    if x <= 0 or x == math.inf:
        return math.nan if x < 0 else x or -math.inf
    mantissa, twos = math.frexp(x)
    if mantissa < math.sqrt(2) / 2:
        mantissa, twos = mantissa * 2, twos - 1
    f = mantissa - 1
    s = f / (2 + f)
    square = s * s
    fourth = square * square
    series = square * _polynomial(_LOG_ODD, fourth) + fourth * _polynomial(_LOG_EVEN, fourth)
    half_square = 0.5 * f * f
    small = s * (half_square + series) + twos * 1.90821492927058770002e-10
    return twos * 6.93147180369123816490e-01 - ((half_square - small) - f)


def _fused(a: float, b: float, c: float) -> float:
    return float(Fraction(a) * Fraction(b) + Fraction(c))


def _exp(x: float) -> float:
    """A Taylor series at a sixteenth of the reduced argument, squared four times."""
    twos = round(x * 1.4426950408889634073599246810018920)
    x = _fused(-twos, 0.69314718055966295651160180568695068359375, x)
    x = _fused(-twos, 0.28235290563031577122588448175013436025525412068e-12, x) / 16
    series = 0.0
    for order in range(8, 0, -1):
        series = _fused(series, x, 1 / math.factorial(order))
    x *= series
    for _ in range(3):
        x *= x + 2
    return math.ldexp(_fused(x, x + 2, 1), twos)


def power(base: float, exponent: float) -> float:
    if base == 0:
        return math.inf if exponent < 0 else float(exponent == 0)
    if math.isinf(base) or math.isinf(exponent):
        return math.pow(base, exponent)
    if base < 0 and not exponent.is_integer():
        return math.nan
    if abs(exponent) == 0.5:
        return math.sqrt(base) if exponent > 0 else 1 / math.sqrt(base)
    fraction, whole = math.modf(abs(exponent))
    if fraction > 0.5:
        fraction, whole = fraction - 1, whole + 1
    result, twos = _exp(fraction * log(base)) if fraction else 1.0, 0
    factor, factor_twos = math.frexp(base)
    for bit in reversed(f"{int(whole):b}"):
        if bit == "1":
            result, twos = result * factor, twos + factor_twos
        factor, factor_twos = factor * factor, factor_twos * 2
        if factor < 0.5:
            factor, factor_twos = factor * 2, factor_twos - 1
    try:
        return math.ldexp(1 / result, -twos) if exponent < 0 else math.ldexp(result, twos)
    except OverflowError:
        return math.copysign(math.inf, result)
