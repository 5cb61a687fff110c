"""Finishes lowering a program from 64-bit addresses to 32-bit ones, in place. Usage: finish_lowering.py PROGRAM.js

Binaryen 121, the latest that is packaged, passes over the SIMD instructions that load or store part of a vector, so
this puts an i32.wrap_i64 on their addresses. And Emscripten 4.0.9 indexes a lowered memory with signed shifts, which
fail from 2 GB on.
"""

import re
import sys
from pathlib import Path

TYPE_SECTION, FUNCTION_SECTION, CODE_SECTION = 1, 3, 10
WRAP, LOCAL_GET, LOCAL_SET, V128 = b"\xa7", b"\x20", b"\x21", b"\x7b"

# After the prefix 0xFD. The first kind takes an address, and the second an address and then a vector.
PARTIAL_LOADS = {*range(1, 11), 92, 93}
LANE_ACCESSES = set(range(84, 92))
MAY_HAVE_ONE = re.compile(b"\xfd[" + re.escape(bytes(PARTIAL_LOADS | LANE_ACCESSES)) + b"]")

# How many LEB128 numbers follow an opcode.
NUMBERS = dict.fromkeys([2, 3, 4, 6, 7, 8, 9, 0x0C, 0x0D, 0x10, 0x12, 0x18, *range(0x20, 0x27), *range(0x3F, 0x43)], 1)
NUMBERS |= dict.fromkeys([0x11, 0x13, 0x1C, *range(0x28, 0x3F)], 2) | {0xD0: 1, 0xD2: 1}
NUMBERS_AFTER_FC = {8: 2, 9: 1, 10: 2, 11: 1, 12: 2, 13: 1, 14: 2, 15: 1, 16: 1, 17: 1}


class Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def take(self, count: int) -> bytes:
        self.at += count
        return self.data[self.at - count : self.at]

    def number(self) -> int:
        value = shift = 0
        while (byte := self.take(1)[0]) >= 0x80:
            value |= (byte & 0x7F) << shift
            shift += 7
        return value | byte << shift

    def numbers(self, count: int) -> list[int]:
        return [self.number() for _ in range(count)]

    def sized(self) -> bytes:
        return self.take(self.number())


def encoded(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + encoded(number >> 7)


def sized(data: bytes) -> bytes:
    return encoded(len(data)) + data


def pass_instruction(code: Reader) -> int | None:
    """Returns its number if it is a SIMD instruction."""
    opcode = code.take(1)[0]
    if opcode == 0xFD:
        simd = code.number()
        code.numbers(2 if simd <= 11 or 84 <= simd <= 93 else 0)
        code.take(16 if simd in (12, 13) else 1 if 21 <= simd <= 34 or simd in LANE_ACCESSES else 0)
        return simd
    if opcode == 0xFC:
        code.numbers(NUMBERS_AFTER_FC.get(code.number(), 0))
    elif opcode == 0xFE:
        code.numbers(1 if code.number() == 3 else 2)
    elif opcode == 0x0E:
        code.numbers(code.number() + 1)
    else:
        code.numbers(NUMBERS.get(opcode, 0))
        code.take({0x43: 4, 0x44: 8}.get(opcode, 0))
    return None


def lowered_function(body: bytes, parameters: int) -> bytes:
    if not MAY_HAVE_ONE.search(body):
        return body
    code = Reader(body)
    groups = code.number()
    first_group = code.at
    # One more local holds the vector while the address below it is wrapped.
    spare = encoded(parameters + sum(code.numbers(2 * groups)[::2]))
    parts = [encoded(groups + 1), body[first_group : code.at], b"\x01", V128]
    while (start := code.at) < len(body):
        simd = pass_instruction(code)
        if simd in PARTIAL_LOADS:
            parts.append(WRAP)
        elif simd in LANE_ACCESSES:
            parts += [LOCAL_SET, spare, WRAP, LOCAL_GET, spare]
        parts.append(body[start : code.at])
    return b"".join(parts)


def lowered_module(data: bytes) -> bytes:
    module = Reader(data)
    parts = [module.take(8)]
    parameters_by_type: list[int] = []
    parameters: list[int] = []
    while module.at < len(data):
        kind = module.number()
        section = Reader(module.sized())
        if kind == TYPE_SECTION:
            for _ in range(section.number()):
                section.take(1)
                parameters_by_type.append(len(section.sized()))
                section.sized()
        elif kind == FUNCTION_SECTION:
            parameters = [parameters_by_type[index] for index in section.numbers(section.number())]
        elif kind == CODE_SECTION:
            count = encoded(section.number())
            section.data = count + b"".join(sized(lowered_function(section.sized(), own)) for own in parameters)
        parts += [encoded(kind), sized(section.data)]
    return b"".join(parts)


if __name__ == "__main__":
    script = Path(sys.argv[1])
    script.write_text(re.sub(r"\) >> ([123])\)", r") >>> \1)", script.read_text()))
    binary = script.with_suffix(".wasm")
    binary.write_bytes(lowered_module(binary.read_bytes()))
