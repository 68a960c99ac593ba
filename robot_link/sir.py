"""IrDA SIR framing: delimiters, byte stuffing and a CRC-16 round any payload."""

# Two bytes give an infrared receiver time to settle. IrDA's default of ten would cost airtime.
PREAMBLE = b"\xff\xff"

_BEGIN = 0xC0
_END = 0xC1
_ESCAPE = 0x7D
_ESCAPE_MASK = 0x20
_CHECKSUM_BYTES = 2

OVERHEAD_BYTES = len(PREAMBLE) + 1 + _CHECKSUM_BYTES + 1
"""What `wrap` adds to a payload, not counting escapes."""


def checksum(payload: bytes) -> bytes:
    """The frame check sequence as sent. It is reflected, which `binascii.crc_hqx` is not."""
    crc = 0xFFFF
    for byte in payload:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ 0x8408 if crc & 1 else crc >> 1
    return (crc ^ 0xFFFF).to_bytes(_CHECKSUM_BYTES, "little")


def wrap(payload: bytes) -> bytes:
    frame = bytearray([*PREAMBLE, _BEGIN])
    for byte in payload + checksum(payload):
        if byte in (_BEGIN, _END, _ESCAPE):
            frame += bytes([_ESCAPE, byte ^ _ESCAPE_MASK])
        else:
            frame.append(byte)
    frame.append(_END)
    return bytes(frame)


def longest_frame_bytes(payload_bytes: int) -> int:
    """The size on the wire if every byte needs an escape."""
    return OVERHEAD_BYTES + 2 * payload_bytes + _CHECKSUM_BYTES


class SirDecoder:
    """Finds payloads in a stream that arrives in any pieces, dropping all that is damaged."""

    def __init__(self, max_payload_bytes: int = 2048) -> None:
        self._max_body_bytes = max_payload_bytes + _CHECKSUM_BYTES
        self._body: bytearray | None = None
        self._escaped = False

    def feed(self, data: bytes) -> list[bytes]:
        """The payloads of the intact frames that `data` completes."""
        payloads = []
        for byte in data:
            if byte == _BEGIN:
                self._body = bytearray()
                self._escaped = False
            elif self._body is None:
                continue
            elif byte == _END:
                payload = bytes(self._body[:-_CHECKSUM_BYTES])
                if not self._escaped and self._body[-_CHECKSUM_BYTES:] == checksum(payload):
                    payloads.append(payload)
                self._body = None
            elif len(self._body) == self._max_body_bytes:
                self._body = None
            elif self._escaped:
                self._body.append(byte ^ _ESCAPE_MASK)
                self._escaped = False
            elif byte == _ESCAPE:
                self._escaped = True
            else:
                self._body.append(byte)
        return payloads
