"""Builds the kinds of BMP, GIF and Netpbm file that Pillow reads but does not write, for image_files.py."""

import struct
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Values: TypeAlias = NDArray[np.int64]
File = tuple[str, bytes]


def packed(values: Values, bits: int) -> bytes:
    """Small values from a byte's highest bit down, and large ones with their lowest byte first."""
    if bits >= 8:
        return b"".join(int(value).to_bytes(bits // 8, "little") for value in values)
    return np.packbits((values[:, None] >> np.arange(bits)[::-1] & 1).astype(np.uint8)).tobytes()


def runs(rows: Values, bits: int) -> bytes:
    """Each row starts with plain indices, ends with a run, and leaves its last pixel out if that is 0."""
    data = b""
    for row in rows:
        plain = packed(row[:6], bits)
        data += b"\0\6" + plain + bytes(len(plain) % 2)
        data += bytes([len(row) - 6 - int(row[-1] == 0), int(row[6]) * (17 if bits == 4 else 1)]) + b"\0\0"
    return data + b"\0\1"


def bmp(
    rows: Values,
    bits: int,
    table: Values | None = None,
    *,
    header: int = 40,
    masks: tuple[int, ...] = (),
    run_length: bool = False,
    top_down: bool = False,
    gap: int = 0,
) -> bytes:
    height, width = rows.shape
    stride = (width * bits + 31) // 32 * 4
    data = runs(rows, bits) if run_length else b"".join(packed(row, bits).ljust(stride, b"\0") for row in rows)
    colours = b"" if table is None else packed(table, 24 if header == 12 else 32)
    if header == 12:
        info = struct.pack("<IHHHH", header, width, height, 1, bits)
    else:
        compression = 3 if masks else 8 // bits if run_length else 0
        sizes = struct.pack("<IiiHH", header, width, -height if top_down else height, 1, bits)
        info = sizes + struct.pack("<6I", compression, len(data), 0, 0, len(colours) // 4, 0)
        info = (info + struct.pack(f"<{len(masks)}I", *masks)).ljust(header, b"\0")
    front = info + colours + bytes(gap)
    return b"BM" + struct.pack("<3I", 14 + len(front) + len(data), 0, 14 + len(front)) + front + data


def bmp_files(random: np.random.Generator, width: int, height: int) -> Iterator[File]:
    def values(bits: int) -> Values:
        return random.integers(0, 1 << bits, (height, width))

    def table(count: int) -> Values:
        return random.integers(0, 1 << 24, count)

    for bits in (4, 8):
        rows = values(4)
        rows[:, 6:] = rows[:, 6:7]
        rows[0, -1] = 0
        yield f"runs{bits}.bmp", bmp(rows, bits, table(16), run_length=True)
    yield "coloured_bits.bmp", bmp(values(1), 1, table(2))
    yield "short_table.bmp", bmp(values(2), 4, table(4), gap=6)
    yield "os2.bmp", bmp(values(4), 4, table(16), header=12)
    yield "top_down.bmp", bmp(values(24), 24, top_down=True)
    yield "needless_table.bmp", bmp(values(24), 24, table(300))
    yield "rgb555.bmp", bmp(values(16), 16)
    yield "rgb565.bmp", bmp(values(16), 16, masks=(0xF800, 0x7E0, 0x1F))
    yield "padded.bmp", bmp(values(32), 32, header=108)
    yield "masked_alpha.bmp", bmp(values(32), 32, header=124, masks=(0xFF000000, 0xFF0000, 0xFF00, 0xFF))


def lzw(indices: Values, bits: int) -> bytes:
    """Every index as its own code, and never a second clear code, so that a long image fills the table."""
    number = 1 << bits
    length = size = bits + 1
    for count, index in enumerate([*indices, (1 << bits) + 1]):
        number |= int(index) << length
        length += size
        if (1 << bits) + 2 + count == 1 << size and size < 12:
            size += 1
    data = number.to_bytes((length + 7) // 8, "little")
    blocks = [data[at : at + 255] for at in range(0, len(data), 255)]
    return bytes([bits]) + b"".join(bytes([len(block)]) + block for block in blocks) + b"\0"


def gif(
    rows: Values,
    table: Values | None,
    *,
    local: bool = False,
    margin: int = 0,
    offset: int = 0,
    interlaced: bool = False,
    before: bytes = b"",
) -> bytes:
    height, width = rows.shape
    bits = 8 if table is None else len(table).bit_length() - 1
    flags, colours = (0, b"") if table is None else (0x80 | bits - 1, packed(table, 24))
    if interlaced:
        rows = np.concatenate([rows[0::8], rows[4::8], rows[2::4], rows[1::2]])
    screen = struct.pack("<HHBBB", width + margin, height + margin, 0 if local else flags, 0, 0)
    frame = struct.pack("<HHHHB", offset, offset, width, height, (flags if local else 0) | 0x40 * interlaced)
    tables = (b"", colours) if local else (colours, b"")
    return b"GIF89a" + screen + tables[0] + before + b"," + frame + tables[1] + lzw(rows.ravel(), max(bits, 2)) + b";"


def gif_files(random: np.random.Generator, width: int, height: int) -> Iterator[File]:
    rows = random.integers(0, 8, (height, width))
    table = random.integers(0, 1 << 24, 8)
    transparent = b"!\xf9\4\1\0\0\3\0"
    yield "full_code_table.gif", gif(random.integers(0, 4, (90, 100)), table[:4])
    yield "interlaced_local_table.gif", gif(rows, table, local=True, interlaced=True)
    yield "small_frame.gif", gif(rows, table, margin=3, offset=1)
    yield "small_transparent_frame.gif", gif(rows, table, margin=3, offset=2, before=transparent)
    yield "overhanging_frame.gif", gif(rows, table, offset=2)
    yield "stray_bytes.gif", gif(rows, table, before=b"!\xfe\2hi\0\0\0")
    yield "no_table.gif", gif(rows * 30, None)


def netpbm(kind: int, values: Values, white: int) -> bytes:
    height, width = values.shape[:2]
    header = f"P{kind}\n# a comment\n{width} {height}\n" + ("" if kind in (1, 4) else f"{white}\n")
    if kind <= 3:
        separator = "" if kind == 1 else " "
        return (header + "".join(separator.join(map(str, row.ravel())) + "\n" for row in values)).encode()
    if kind == 4:
        return header.encode() + b"".join(packed(row, 1) for row in values)
    return header.encode() + values.astype(">u2" if white > 255 else "u1").tobytes()


def netpbm_files(random: np.random.Generator, width: int, height: int) -> Iterator[File]:
    for kind, white in ((1, 1), (4, 1), (2, 1023), (5, 255), (5, 65535), (3, 255), (6, 100)):
        values = random.integers(0, white + 1, (height, width, 3) if kind % 3 == 0 else (height, width))
        yield f"p{kind}_{white}.{('ppm', 'pbm', 'pgm')[kind % 3]}", netpbm(kind, values, white)


def variants(seed: int = 1, width: int = 11, height: int = 9) -> Iterator[File]:
    random = np.random.default_rng(seed)
    for files in (bmp_files, gif_files, netpbm_files):
        yield from files(random, width, height)
