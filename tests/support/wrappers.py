"""Writes winmail.dat ([MS-OXTNEF]) and S/MIME, as Outlook does."""

import struct
import uuid
from datetime import UTC, datetime, timedelta

import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.serialization import pkcs7

APPOINTMENT = uuid.UUID("00062002-0000-0000-c000-000000000046")
MEETING = uuid.UUID("6ed8da90-450b-101b-98da-00aa003f1305")


def attribute(number, data, level=1):
    return struct.pack("<BII", level, number, len(data)) + data + struct.pack("<H", sum(data) % 65536)


def mapi_property(name, value):
    """`name` is a tag's number, or a property set and a number in it."""
    if isinstance(value, bool):
        kind, data = 0x000B, struct.pack("<I", value)
    elif isinstance(value, datetime):
        kind, data = (
            0x0040,
            struct.pack("<Q", (value - datetime(1601, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1) * 10),
        )
    else:
        kind, raw = (
            (0x0102, value) if isinstance(value, bytes) else (0x001F, f"{value}\0".encode("utf-16-le"))
        )
        data = struct.pack("<II", 1, len(raw)) + raw + bytes(-len(raw) % 4)
    if isinstance(name, int):
        return struct.pack("<HH", kind, name) + data
    return struct.pack("<HH", kind, 0x8000) + name[0].bytes_le + struct.pack("<II", 0, name[1]) + data


def winmail(properties, kind="IPM.Microsoft Mail.Note", files=()):
    """Returns it as `mail` takes its files."""
    listed = struct.pack("<I", len(properties)) + b"".join(
        mapi_property(*each) for each in properties.items()
    )
    data = struct.pack("<IH", 0x223E9F78, 1) + attribute(0x00069007, struct.pack("<II", 1252, 0))
    data += attribute(0x00078008, f"{kind}\0".encode()) + attribute(0x00069003, listed)
    for name, content in files:
        data += attribute(0x00069002, bytes(14), 2) + attribute(0x00018010, f"{name}\0".encode(), 2)
        data += attribute(0x0006800F, content, 2)
    return {"winmail.dat": ("application/ms-tnef", data)}


def smime(inner, *, encrypted=False):
    issued = trustme.CA().issue_cert("ana@firm.example", key_type=trustme.KeyType.RSA)
    certificate = x509.load_pem_x509_certificate(issued.cert_chain_pems[0].bytes())
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
    if encrypted:
        data = (
            pkcs7.PKCS7EnvelopeBuilder()
            .set_data(inner)
            .add_recipient(certificate)
            .encrypt(serialization.Encoding.DER, [])
        )
    else:
        signer = pkcs7.PKCS7SignatureBuilder().set_data(inner).add_signer(certificate, key, hashes.SHA256())
        data = signer.sign(serialization.Encoding.DER, [])
    return {"smime.p7m": ("application/pkcs7-mime", data)}
