import binascii

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrtable.robot_link.sir import SirDecoder, checksum, longest_frame_bytes, wrap

# From SEMC-IrDA.cap, a published capture of a PC and a phone. Neither contains an escape.
CAPTURED = [
    bytes.fromhex("C0FF3F01D7210000FFFFFFFF01FF00842500484F535431003E31C1"),
    bytes.fromhex("C0FEBF018F710000D7210000050300912400536F6E79204572696373731F4DC1"),
]
VECTORS = [
    *((frame[1:-3], frame) for frame in CAPTURED),
    (b"123456789", bytes.fromhex("C0 31 32 33 34 35 36 37 38 39 6E 90 C1")),
    (b"\xc0\xc1\x7d", bytes.fromhex("C0 7D E0 7D E1 7D 5D 46 B7 C1")),
]
NEXT_PAYLOAD, NEXT_FRAME = VECTORS[2]

awkward_bytes = st.sampled_from(b"\xc0\xc1\x7d\x5d\xe0\xe1\xff") | st.integers(0, 255)
payloads = st.lists(awkward_bytes, min_size=1, max_size=16).map(bytes)


def mirrored(value, bits):
    return int(f"{value:0{bits}b}"[::-1], 2)


def crc_by_mirroring(data):
    return mirrored(binascii.crc_hqx(bytes(mirrored(byte, 8) for byte in data), 0xFFFF), 16)


@pytest.mark.parametrize(("payload", "frame"), VECTORS)
def test_vectors_are_written_and_read(payload, frame):
    assert wrap(payload) == b"\xff\xff" + frame
    assert SirDecoder().feed(frame) == [payload]


@given(payloads)
def test_payload_and_checksum_leave_the_standard_residue(payload):
    assert crc_by_mirroring(payload + checksum(payload)) == 0xF0B8


@pytest.mark.parametrize("preamble", [b"\xff" * 10, b"\xc0" * 10])
def test_either_standard_preamble_is_read(preamble):
    assert SirDecoder().feed(preamble + NEXT_FRAME) == [NEXT_PAYLOAD]


def test_checksum_is_escaped_too():
    awkward = next(bytes([n]) for n in range(256) if 0xC1 in checksum(bytes([n])))
    assert wrap(awkward).count(0xC1) == 1
    assert SirDecoder().feed(wrap(awkward)) == [awkward]


@given(st.lists(payloads, max_size=3), st.integers(1, 9))
def test_frames_are_read_however_the_stream_is_split(sent, size):
    stream = b"".join(map(wrap, sent))
    decoder = SirDecoder()
    pieces = [stream[start : start + size] for start in range(0, len(stream), size)]
    assert [payload for piece in pieces for payload in decoder.feed(piece)] == sent


@given(payloads)
def test_any_cut_is_rejected_and_the_next_frame_is_read(payload):
    frame = wrap(payload)[2:]
    for cut in range(1, len(frame)):
        for damaged in (frame[:cut], frame[cut:], frame[:cut] + frame[cut + 1 :]):
            assert SirDecoder().feed(damaged + NEXT_FRAME) == [NEXT_PAYLOAD]


@given(payloads)
def test_any_single_bit_error_is_rejected_and_the_next_frame_is_read(payload):
    frame = wrap(payload)[2:]
    for bit in range(8 * len(frame)):
        damaged = bytearray(frame)
        damaged[bit // 8] ^= 1 << bit % 8
        assert SirDecoder().feed(bytes(damaged) + NEXT_FRAME) == [NEXT_PAYLOAD]


def test_frame_that_ends_in_an_escape_is_rejected():
    assert SirDecoder().feed(NEXT_FRAME[:-1] + b"\x7d\xc1") == []


def test_over_long_frame_is_dropped():
    assert SirDecoder(9).feed(wrap(bytes(10)) + NEXT_FRAME) == [NEXT_PAYLOAD]


def test_22_robots_need_at_most_104_bytes():
    assert longest_frame_bytes(4 + 2 * 22) == 104
