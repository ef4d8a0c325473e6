"""Turning a file's bytes into text."""

import chardet

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]  # given more, it misreads short files


def decode(content: bytes) -> str:
    """Return the text of a file as editors and spreadsheets save it, or raise `ValueError`."""
    whole = content + b"\n"  # or an accent in the last byte passes for UTF-8 that was cut short
    found = chardet.detect(whole, max_bytes=len(whole), include_encodings=ENCODINGS)
    return content.decode(found["encoding"] or "utf-8")
